"""The protocols of metrics and attackers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol, TypeVar

from gecp.corpora.corpus import Example
from gecp.corpora.scores import Score
from gecp.text.edits import TokenEdit
from gecp.text.toolkit import Toolkit

Statistics = TypeVar("Statistics")


@dataclass(frozen=True)
class Target:
    """A sentence to attack."""

    words: tuple[str, ...]
    positions: Sequence[int]
    """Where to attack, the most vulnerable first. None lies in a gold edit."""
    count: int | None
    """How many perturbations are wanted, if the number is fixed."""
    rng: Random
    allows: Callable[[TokenEdit], bool]
    """Whether an edit keeps clear of the gold edits and of protected text."""
    split: Callable[[str], list[str]]
    """Splits new text as `words` is split."""


class Attacker(Protocol):
    options: type[Any]
    """An `Options` class: the settings under the attacker's name."""
    guided: bool
    """Whether it needs a victim's weak spots. If not, `positions` has all, in random order."""

    def __init__(self, options: Any, toolkit: Toolkit) -> None: ...

    def attack(self, targets: Sequence[Target]) -> list[list[TokenEdit]]:
        """For each target, edits that it allows, in order and without overlap."""


class Metric(Protocol[Statistics]):
    """One that counts edits also has `explain(statistics)`: each sentence's `Verdict`s."""

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None: ...

    def measure(self, hypotheses: Sequence[str]) -> list[Statistics]:
        """Statistics for each sentence."""

    def aggregate(self, statistics: Sequence[Statistics]) -> Score:
        """The score of those sentences, taken in order."""
