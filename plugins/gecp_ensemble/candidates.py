"""Pools the edits that several systems propose for a sentence, and selects among them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from gecp.plugin import TokenEdit, Toolkit, apply_to_words
from gecp.plugin.text import linked_groups, sort_edits

Words = Sequence[str]


@dataclass(frozen=True)
class Candidate:
    """An edit, or edits that only make sense together, such as the two halves of a move."""

    edits: tuple[TokenEdit, ...]
    confidences: Mapping[int, float]
    """The confidence of each system that proposes these edits, by the system's index."""

    def conflicts_with(self, other: "Candidate") -> bool:
        return any(_overlap(ours, theirs) for ours in self.edits for theirs in other.edits)


def pool_edits(
    words: Words, proposals: Iterable[Sequence[TokenEdit]], toolkit: Toolkit
) -> list[Candidate]:
    """Return the distinct candidates among each system's edits of a sentence.

    Each output is aligned anew, since two systems may reach the same text by different edits.
    """
    pooled: dict[tuple[TokenEdit, ...], dict[int, float]] = {}
    for system, edits in enumerate(proposals):
        for group in edit_groups(words, apply_to_words(words, edits), toolkit) if edits else ():
            pooled.setdefault(group, {})[system] = _confidence(group, edits)
    return [Candidate(edits, confidences) for edits, confidences in pooled.items()]


def edit_groups(words: Words, target: Words, toolkit: Toolkit) -> list[tuple[TokenEdit, ...]]:
    edits, spaced = toolkit.aligner.align(words, target), toolkit.language.spaced
    return [tuple(group) for group in linked_groups(words, edits, spaced, touching=False)]


def select(
    candidates: Sequence[Candidate], scores: Sequence[float], threshold: float
) -> list[TokenEdit]:
    """Return the edits of the candidates that reach the threshold. Of two that overlap, the higher
    score wins, and at equal scores the earlier system does."""
    chosen: list[Candidate] = []
    edits: list[TokenEdit] = []
    for candidate, score in sorted(zip(candidates, scores, strict=True), key=lambda c: -c[1]):
        if score >= threshold and not any(map(candidate.conflicts_with, chosen)):
            chosen.append(candidate)
            edits += (replace(edit, confidence=score) for edit in candidate.edits)
    return sort_edits(edits)


def _overlap(one: TokenEdit, other: TokenEdit) -> bool:
    """Tell whether two edits share a token, or insert at the same place."""
    is_same_span = (one.start, one.end) == (other.start, other.end)
    return is_same_span or (one.start < other.end and other.start < one.end)


def _confidence(group: Sequence[TokenEdit], edits: Sequence[TokenEdit]) -> float:
    """Return the mean confidence of the system's own edits that are nearest to the group."""

    def gap(edit: TokenEdit) -> int:
        return min(max(edit.start - other.end, other.start - edit.end, -1) for other in group)

    nearest = min(map(gap, edits))
    return fmean(edit.confidence for edit in edits if gap(edit) == nearest)
