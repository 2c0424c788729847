"""The hooks through which every part of gecp, built in or not, makes itself known.

A plugin is a module named by an entry point in the group `gecp`. Its hooks return `Spec`
records, so that registering imports nothing heavy.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import pluggy

hookspec = pluggy.HookspecMarker("gecp")
hookimpl = pluggy.HookimplMarker("gecp")


@dataclass(frozen=True)
class Spec:
    """A named component. `target` is `module:attribute`, imported when it is first used."""

    name: str
    target: str
    summary: str = ""
    languages: tuple[str, ...] = ()
    """The languages that it is for; empty for all."""


class Hooks:
    """Each hook's docstring names what its targets must be."""

    @hookspec
    def gecp_tokenizers(self) -> Iterable[Spec] | None:
        """`Tokenizer` classes."""

    @hookspec
    def gecp_aligners(self) -> Iterable[Spec] | None:
        """`Aligner` classes."""

    @hookspec
    def gecp_attackers(self) -> Iterable[Spec] | None:
        """`Attacker` classes."""

    @hookspec
    def gecp_critics(self) -> Iterable[Spec] | None:
        """`Critic` classes."""

    @hookspec
    def gecp_models(self) -> Iterable[Spec] | None:
        """`Model` classes."""

    @hookspec
    def gecp_trainers(self) -> Iterable[Spec] | None:
        """`Trainer` classes."""

    @hookspec
    def gecp_languages(self) -> Iterable[Spec] | None:
        """Subclasses of `Language`."""

    @hookspec
    def gecp_metrics(self) -> Iterable[Spec] | None:
        """`Metric` classes."""

    @hookspec
    def gecp_datasets(self) -> Iterable[Spec] | None:
        """`Dataset` records."""

    @hookspec
    def gecp_importers(self) -> Iterable[Spec] | None:
        """`Importer` classes."""

    @hookspec
    def gecp_recipes(self) -> Iterable[Spec] | None:
        """Paths of TOML recipes."""

    @hookspec
    def gecp_commands(self) -> Iterable[Spec] | None:
        """Typer applications, or functions as Typer takes them. Each becomes `gecp NAME`."""

    @hookspec
    def gecp_stores(self) -> Iterable[Spec] | None:
        """`RunStore` classes."""

    @hookspec
    def gecp_transports(self) -> Iterable[Spec] | None:
        """`Ranks` classes, which connect the processes of one run."""


KINDS = {name[len("gecp_") : -1]: name for name in vars(Hooks) if name.startswith("gecp_")}
"""Each kind of component, such as `model`, and its hook."""
