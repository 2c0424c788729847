"""The hooks through which every component of gecp, built in or not, is registered.

A plugin is a module named by an entry point in the group `gecp`. Its hooks take no arguments and
return `Spec` records, so that registering imports nothing heavy.

| Hook | Each target is |
|---|---|
| `gecp_tokenizers` | A `Tokenizer` class |
| `gecp_aligners` | An `Aligner` class |
| `gecp_attackers` | An `Attacker` class |
| `gecp_critics` | A `Critic` class |
| `gecp_models` | A `Model` class |
| `gecp_trainers` | A `Trainer` class |
| `gecp_languages` | A subclass of `Language` |
| `gecp_metrics` | A `Metric` class |
| `gecp_datasets` | A `Dataset` record |
| `gecp_importers` | An `Importer` class |
| `gecp_correctors` | A `PublishedCorrector` record |
| `gecp_recipes` | The path of a TOML recipe |
| `gecp_commands` | A Typer application or a function, which becomes `gecp NAME` |
| `gecp_stores` | A `RunStore` class |
| `gecp_transports` | A `Ranks` class, which connects the processes of one run |
"""

from dataclasses import dataclass

import pluggy

KINDS = {
    kind: f"gecp_{kind}s"
    for kind in "tokenizer aligner attacker critic model trainer language metric dataset importer "
    "corrector recipe command store transport".split()
}
"""The name of the hook for each kind of component."""

hookimpl = pluggy.HookimplMarker("gecp")
"""Marks a plugin's function as a hook. `Spec` has an example."""

Hooks = type("Hooks", (), dict.fromkeys(KINDS.values(), pluggy.HookspecMarker("gecp")(lambda: ())))
"""The hook specifications. All hooks have the same signature."""


@dataclass(frozen=True)
class Spec:
    """Names a component that a plugin provides, without importing it.

    Example:
        ```python
        @hookimpl
        def gecp_models() -> list[Spec]:
            return [Spec("rules", "gecp_rules.model:Rules", "Learned replacements")]
        ```
    """

    name: str
    """The name that users select the component by."""
    target: str
    """The component as `module:attribute`. It is imported on first use."""
    summary: str = ""
    """One line for listings and help."""
    languages: tuple[str, ...] = ()
    """The codes of the languages that the component supports. Empty means all languages."""
