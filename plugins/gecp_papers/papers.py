"""A paper's systems and published figures, which the TOML files beside this module hold."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gecp.plugin import unknown_name_error

NAMES = "csa", "esdesc"
BASE = "base"

Settings = dict[str, Any]


class System(BaseModel):
    title: str
    settings: Settings
    full_size: Settings | None = None
    languages: list[str] | None = None
    """The only languages for which the system's backbone serves."""
    unsupervised: bool = False
    """Whether its base learns from the sources of the training pairs, without their references."""
    published: dict[str, dict[str, list[int | float]]]
    """The figures by language, and then by variant."""


class Paper(BaseModel):
    columns: list[str]
    """The titles of the published figures."""
    benchmarks: dict[str, str]
    variants: dict[str, Settings] = {}
    """The ways in which each system is post-trained."""
    systems: dict[str, System]

    @classmethod
    def read(cls, name: str, lang: str) -> "Paper":
        """Read a paper, with only the systems that suit the language."""
        check_names("paper", [name], NAMES)
        paper = cls(**tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8")))
        paper.systems = {n: s for n, s in paper.systems.items() if lang in (s.languages or [lang])}
        return paper


def check_names(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    choices = list(known)
    for name in names:
        if name not in choices:
            raise unknown_name_error(kind, name, choices)
