"""Refines a source in iterations: delete words, insert placeholders, and fill them in."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from math import prod
from typing import TypeVar

from gecp.plugin import Aligner, TokenEdit
from gecp_engine import GAP, Draft, Words, run_rounds
from gecp_levenshtein.actions import with_placeholders, without
from gecp_levenshtein.network import Network, Source
from gecp_torch import Tagging

MIN_ACTION = 0.2
"""An iteration tries the deletions and insertions that are at least this likely."""
MIN_CONFIDENCE = 0.1
"""It makes the resulting edits that are at least this likely. The threshold filters the result."""

Value = TypeVar("Value")


def refine(network: Network, aligner: Aligner, sentences: Sequence[Words]) -> Iterator[Tagging]:
    sources, drafts = network.encode(sentences), [*map(Draft, sentences)]

    def step(active: dict[int, Words]) -> list[list[TokenEdit]]:
        return iterate(network, [sources[n] for n in active], [*active.values()])

    run_rounds(drafts, step, network.config.iterations)
    for draft, doubts in zip(drafts, _deletions(network, sources, sentences), strict=True):
        yield Tagging(draft.edits(aligner), [max(p, 1 - p) for p in doubts])


def iterate(
    network: Network, sources: Sequence[Source], drafts: Sequence[Words]
) -> list[list[TokenEdit]]:
    """Return one iteration's edits. An edit's confidence is the product of the probabilities of
    its deletion, of its number of placeholders, and of its words."""
    deletions = _deletions(network, sources, drafts)
    kept = [
        without(draft, [p >= MIN_ACTION for p in own])
        for draft, own in zip(drafts, deletions, strict=True)
    ]
    counts = _counts(network, sources, kept)
    masked = [with_placeholders(k, [n for n, _ in c]) for k, c in zip(kept, counts, strict=True)]
    fills = _fills(network, sources, masked)
    return [[*_edits(*parts)] for parts in zip(deletions, counts, fills, strict=True)]


def _deletions(
    network: Network, sources: Sequence[Source], drafts: Sequence[Words]
) -> list[list[float]]:
    flat = network.deletion_logits(sources, drafts).sigmoid().tolist()
    return _split(flat, [*map(len, drafts)])


def _counts(
    network: Network, sources: Sequence[Source], drafts: Sequence[Words]
) -> list[list[tuple[int, float]]]:
    """Return each slot's number of placeholders, with its probability. Where no word is missing, a
    likely enough insertion is tried even if leaving it out is likelier."""
    logits, lacks = network.placeholder_logits(sources, drafts)
    choices = []
    for probabilities, is_hole in zip(logits.softmax(-1).tolist(), lacks, strict=True):
        is_tried = not is_hole and max(probabilities[1:]) >= MIN_ACTION
        choices.append(max([*enumerate(probabilities)][is_tried:], key=lambda choice: choice[1]))
    return _split(choices, [len(draft) + 1 for draft in drafts])


def _fills(
    network: Network, sources: Sequence[Source], drafts: Sequence[Words]
) -> list[list[tuple[Words, float]]]:
    """Return each placeholder's word with its probability, which is 0 in a draft that has outgrown
    the network."""
    fills: list[list[tuple[Words, float]]] = [[((), 0.0)] * draft.count(GAP) for draft in drafts]
    sizes = (sum(map(network.subwords.cost, draft)) for draft in drafts)
    if chosen := [n for n, size in enumerate(sizes) if fills[n] and size <= network.capacity]:
        logits, _ = network.fill_logits([sources[n] for n in chosen], [drafts[n] for n in chosen])
        best = iter(network.fill.best(logits))
        for n in chosen:
            fills[n] = [*islice(best, len(fills[n]))]
    return fills


def _edits(
    deletions: Sequence[float],
    counts: Sequence[tuple[int, float]],
    fills: Sequence[tuple[Words, float]],
) -> Iterator[TokenEdit]:
    """Join what happens between each two kept words into one edit."""
    kept = [-1, *(n for n, p in enumerate(deletions) if p < MIN_ACTION), len(deletions)]
    written = _split(fills, [count for count, _ in counts])
    for (left, end), (_, probability), words in zip(pairwise(kept), counts, written, strict=True):
        factors = min(deletions[left + 1 : end], default=1), probability, *(p for _, p in words)
        if (words or left + 1 < end) and prod(factors) >= MIN_CONFIDENCE:
            new = tuple(word for (word,), _ in words)
            yield TokenEdit(left + 1, end, new, confidence=prod(factors))


def _split(values: Sequence[Value], sizes: Sequence[int]) -> list[list[Value]]:
    flat = iter(values)
    return [[*islice(flat, size)] for size in sizes]
