"""Flags erroneous words, and joins them into spans (sections 3 and 4 of the paper)."""

from collections.abc import Iterable
from random import Random

from gecp.plugin import TokenEdit
from gecp_torch import Pair

Span = tuple[int, int]

SAMPLED_WORDS = 0.15  # Sampled spans cover this share of a sentence, as in SpanBERT.
GROWTH = 0.5  # The probability that a sampled span grows by a word. Detected spans are short.


def flagged_words(edit: TokenEdit, length: int) -> range:
    """Return the words that an edit flags. An insertion flags the next word, or else the last."""
    start = min(edit.start, length - 1)
    return range(start, max(edit.end, start + 1))


def gold_flags(pair: Pair) -> set[int]:
    return {word for edit in pair.edits for word in flagged_words(edit, len(pair.words))}


def sampled_flags(length: int, rng: Random) -> set[int]:
    """Flag spans at random places, with lengths from a geometric distribution."""
    flags: set[int] = set()
    while len(flags) < SAMPLED_WORDS * length:
        word = rng.randrange(length)
        flags.add(word)
        while (word := word + 1) < length and rng.random() < GROWTH:
            flags.add(word)
    return flags


def to_spans(flags: Iterable[int]) -> list[Span]:
    """Join neighbouring flagged words into spans."""
    spans: list[Span] = []
    for word in sorted(flags):
        start = spans.pop()[0] if spans and spans[-1][1] == word else word
        spans.append((start, word + 1))
    return spans
