"""Which words are flagged, and the spans that they form (sections 3 and 4 of the paper)."""

from collections.abc import Iterable
from random import Random

from gecp.plugin import TokenEdit
from gecp_torch import Pair

Span = tuple[int, int]

SAMPLED_WORDS = 0.15  # of a sentence, as in SpanBERT
GROWTH = 0.5  # The chance that a sampled span takes one more word. A detector's spans are short.


def marked(edit: TokenEdit, length: int) -> range:
    """The words that an edit flags. An insertion flags the next word, or else the last."""
    start = min(edit.start, length - 1)
    return range(start, max(edit.end, start + 1))


def gold_flags(pair: Pair) -> set[int]:
    return {word for edit in pair.edits for word in marked(edit, len(pair.words))}


def sampled_flags(length: int, rng: Random) -> set[int]:
    """Spans at random places, with lengths from a geometric distribution."""
    flags: set[int] = set()
    while len(flags) < SAMPLED_WORDS * length:
        word = rng.randrange(length)
        flags.add(word)
        while (word := word + 1) < length and rng.random() < GROWTH:
            flags.add(word)
    return flags


def runs(flags: Iterable[int]) -> list[Span]:
    """Neighbouring flagged words are one span."""
    spans: list[Span] = []
    for word in sorted(flags):
        start = spans.pop()[0] if spans and spans[-1][1] == word else word
        spans.append((start, word + 1))
    return spans
