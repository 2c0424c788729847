"""Carries an annotator's edits over to an attacked sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gecp.corpora.corpus import ATTACK, UNCORRECTED, GoldEdit
from gecp.text.edits import TokenEdit, apply_to_words

Span = tuple[int, int]


class Projection(NamedTuple):
    gold: tuple[GoldEdit, ...]
    """The gold edits of the attacked sentence."""
    reference: list[str]
    spans: list[tuple[Span, Span]]
    """For each perturbation, its span in the attacked sentence and its span in the reference."""


@dataclass
class _Cluster:
    """A group of gold edits and perturbations that overlap, and so cannot be told apart."""

    start: int
    end: int
    gold: list[GoldEdit] = field(default_factory=list)
    perturbations: list[TokenEdit] = field(default_factory=list)


def collide(perturbation: TokenEdit, start: int, end: int) -> bool:
    """Tell whether a perturbation overlaps the span of an edit, or the place of an insertion."""
    if start == end and not (perturbation.words and perturbation.start < perturbation.end):
        return perturbation.start <= start <= perturbation.end
    return perturbation.start < end and start < perturbation.end


def project(
    words: Sequence[str], gold: Sequence[GoldEdit], perturbations: Sequence[TokenEdit]
) -> Projection:
    """Shift the gold edits, and add one for each perturbation. Edits that collide are merged."""
    edits: list[GoldEdit] = []
    spans: list[tuple[Span, Span]] = []
    reference: list[str] = []
    position = shift = 0
    for cluster in _clusters(gold, perturbations):
        start, end = cluster.start, cluster.end
        reference += words[position:start]
        corrected = _applied(words, start, end, _changes(cluster.gold))
        attacked = _applied(words, start, end, cluster.perturbations)
        in_source = start + shift, start + shift + len(attacked)
        if not cluster.perturbations:
            edits += [e._replace(start=e.start + shift, end=e.end + shift) for e in cluster.gold]
        elif attacked != corrected:  # Otherwise the attack has made the annotator's correction.
            edits.append(GoldEdit(*in_source, (" ".join(corrected),), ATTACK))
        in_reference = len(reference), len(reference) + len(corrected)
        spans += [(in_source, in_reference)] * len(cluster.perturbations)
        reference += corrected
        position, shift = end, shift + len(attacked) - (end - start)
    return Projection(tuple(edits), [*reference, *words[position:]], spans)


def _clusters(gold: Sequence[GoldEdit], perturbations: Sequence[TokenEdit]) -> list[_Cluster]:
    clusters: list[_Cluster] = []
    edits: list[GoldEdit | TokenEdit] = [*gold, *perturbations]
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if not clusters or not _joins(clusters[-1], edit):
            clusters.append(_Cluster(edit.start, edit.end))
        last = clusters[-1]
        last.end = max(last.end, edit.end)
        if isinstance(edit, TokenEdit):
            last.perturbations.append(edit)
        else:
            last.gold.append(edit)
    return clusters


def _joins(cluster: _Cluster, edit: GoldEdit | TokenEdit) -> bool:
    if edit.start < cluster.end:
        return True
    if isinstance(edit, TokenEdit):
        return any(collide(edit, other.start, other.end) for other in cluster.gold)
    return any(collide(other, edit.start, edit.end) for other in cluster.perturbations)


def _changes(gold: Sequence[GoldEdit]) -> Iterator[TokenEdit]:
    known = (edit for edit in gold if edit.type not in UNCORRECTED)
    return (TokenEdit(e.start, e.end, tuple(e.corrections[0].split())) for e in known)


def _applied(words: Sequence[str], start: int, end: int, edits: Iterable[TokenEdit]) -> list[str]:
    return apply_to_words(words[:end], edits)[start:]
