"""What a model shows of its work on one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from gecp.text.edits import TokenEdit


@dataclass(frozen=True)
class Round:
    """One pass of a model over a sentence. The `type` of each edit holds its tag, if it has one."""

    words: tuple[str, ...]
    """The words that the model read."""
    applied: tuple[TokenEdit, ...]
    """The edits that it made to them."""
    rejected: tuple[TokenEdit, ...] = ()
    """The edits that it considered, but did not make."""

    @classmethod
    def at(cls, threshold: float, words: tuple[str, ...], edits: Sequence[TokenEdit]) -> "Round":
        """Make the round in which the edits that reach a threshold are applied."""
        applied = tuple(edit for edit in edits if edit.confidence >= threshold)
        return cls(words, applied, tuple(edit for edit in edits if edit.confidence < threshold))


@dataclass(frozen=True)
class Attention:
    """How much a decoder attended to each subword of its input, as it wrote its output."""

    source: tuple[str, ...]
    """The subwords of the input."""
    output: tuple[str, ...]
    """The subwords of the output."""
    weights: tuple[tuple[float, ...], ...]
    """For each subword of the output, a row over the input, which sums to 1."""


@dataclass(frozen=True)
class Explanation:
    """A model's own work on a sentence, before the guards against harmful edits."""

    rounds: tuple[Round, ...]
    """The passes over the sentence, in order."""
    attention: tuple[Attention, ...] = ()
    """One map for each time that a decoder ran."""
