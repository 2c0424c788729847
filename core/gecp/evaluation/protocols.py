"""The protocols of metrics, of their optional abilities, and of attackers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol, TypeVar, runtime_checkable

from gecp.corpora.corpus import Example
from gecp.corpora.scores import Score, Verdict
from gecp.system.abilities import Ability
from gecp.text.edits import ScoredWord, TokenEdit
from gecp.text.toolkit import Toolkit

Statistics = TypeVar("Statistics")


@dataclass(frozen=True)
class Target:
    """A sentence to attack."""

    words: tuple[str, ...]
    """The tokens of the source sentence."""
    positions: Sequence[int]
    """The indices of the words to attack, the most vulnerable first. None lies in a gold edit."""
    count: int | None
    """The number of perturbations that the user asked for, if any."""
    rng: Random
    """The seeded generator for all random choices about this sentence."""
    allows: Callable[[TokenEdit], bool]
    """Tells whether an edit keeps clear of the gold edits and of protected text."""
    split: Callable[[str], list[str]]
    """Tokenizes new text in the way that `words` was tokenized."""


class Attacker(Protocol):
    """An attack, which perturbs sentences. The core carries the gold edits over to the result.

    Args:
        options: An instance of the attacker's `options` class.
        toolkit: The language, tokenizer and aligner of the corpus.
    """

    options: type[Any]
    """The `Options` class of the settings under the attacker's name."""
    guided: bool
    """Whether the attack needs a victim model's vulnerable positions. If not, `Target.positions`
    holds all the positions, in random order."""

    def __init__(self, options: Any, toolkit: Toolkit) -> None: ...

    def attack(self, targets: Sequence[Target]) -> list[list[TokenEdit]]:
        """Perturb a batch of sentences.

        Args:
            targets: The sentences, each with the positions to attack.

        Returns:
            For each target, edits that the target allows, in order and without overlap.
        """


@runtime_checkable
class Trains(Protocol, metaclass=Ability):
    """An attacker that may train a model first. A report leaves it out until it has done so."""

    @staticmethod
    def would_train(options: Any, toolkit: Toolkit) -> bool:
        """Tell whether building the attacker would start a training.

        Args:
            options: An instance of the attacker's `options` class.
            toolkit: The language, tokenizer and aligner of the corpus.

        Returns:
            False if the model that it needs exists already.
        """


class Metric(Protocol[Statistics]):
    """A metric, which measures each sentence and then aggregates the statistics into a score.

    The two steps are separate so that a bootstrap can resample the statistics. The optional
    abilities are `Explains`, `MeasuresFlags` and `ReferenceFree`.

    Args:
        gold: The examples to score against. Unless the metric is `ReferenceFree`, each has at
            least one reference.
        toolkit: The language, tokenizer and aligner to score with.
    """

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None: ...

    def measure(self, hypotheses: Sequence[str]) -> list[Statistics]:
        """Compare a system's output with the gold.

        Args:
            hypotheses: The system's output for each gold example.

        Returns:
            The statistics of each sentence, in any form that `aggregate` reads.
        """

    def aggregate(self, statistics: Sequence[Statistics]) -> Score:
        """Compute a corpus-level score.

        Args:
            statistics: The statistics of some sentences, to be taken in this order.

        Returns:
            The score of those sentences.
        """


@runtime_checkable
class Explains(Protocol, metaclass=Ability):
    """A metric that counts edits, and so can break its score down by error type and sentence."""

    def explain(self, statistics: Sequence[Any]) -> Sequence[Sequence[Verdict]]:
        """List the true positives, false positives and false negatives behind a score.

        Args:
            statistics: The statistics that `measure` returned.

        Returns:
            For each sentence, a verdict on each proposed edit and each missed edit.
        """


@runtime_checkable
class MeasuresFlags(Protocol, metaclass=Ability):
    """A metric that can score a detector, which flags words without correcting them."""

    def measure_flags(self, flags: Sequence[Sequence[ScoredWord]]) -> Sequence[Any]:
        """Compare a detector's output with the gold.

        Args:
            flags: For each gold example, the flagged words, with their character offsets.

        Returns:
            The statistics of each sentence, as `measure` would return them.
        """


@runtime_checkable
class ReferenceFree(Protocol, metaclass=Ability):
    """A metric that reads only the sources, and so also scores sentences without a reference."""

    @property
    def reference_free(self) -> object:
        """Any value, as an attribute of the class."""
