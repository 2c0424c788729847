"""Flags erroneous words, and joins them into spans (sections 3 and 4 of the paper)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

from gecp.plugin import TokenEdit
from gecp_torch import Pair

Span = tuple[int, int]

SAMPLED_WORDS = 0.15  # Sampled spans cover this share of a sentence, as in SpanBERT.
GROWTH = 0.5  # The probability that a sampled span grows by a word. Detected spans are short.
SUSPECTED = 0.3  # Without context, false alarms from this probability on join the gold spans.
CUTOFF_FACTORS = 1 / 3, 4 / 3  # With context, training varies the detector's cutoff this much.


def flagged_words(edit: TokenEdit, length: int) -> range:
    """Return the words that an edit flags. An insertion flags the next word, or else the last."""
    start = min(edit.start, length - 1)
    return range(start, max(edit.end, start + 1))


def gold_flags(pair: Pair) -> set[int]:
    return {word for edit in pair.edits for word in flagged_words(edit, len(pair.words))}


def whole_edits(pair: Pair, flags: set[int]) -> set[int]:
    """Extend flags over the rest of each edit that they touch."""
    ranges = (flagged_words(edit, len(pair.words)) for edit in pair.edits)
    return flags.union(*(words for words in ranges if flags.intersection(words)))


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


@dataclass(frozen=True)
class Marking:
    """Chooses the spans that the corrector trains on, given the detector's probabilities.

    Spans with no error in them teach the corrector to survive the detector's mistakes. With
    `context`, the errors that the detector misses stay unmarked, as they will in use. Marking them
    would teach the corrector that a mark alone is reason enough for an edit.
    """

    context: bool
    cutoff: float
    sampled_share: float
    false_alarms: float = 1
    """The share of the spans without an error that are marked. With fewer, the corrector
    proposes more edits, and the threshold decides on them."""

    def spans(self, pair: Pair, detected: Sequence[float], rng: Random) -> list[Span]:
        cutoff = self.cutoff * rng.uniform(*CUTOFF_FACTORS) if self.context else SUSPECTED
        flags = {word for word, probability in enumerate(detected) if probability >= cutoff}
        if rng.random() < self.sampled_share:
            flags |= sampled_flags(len(pair.words), rng)
        gold = gold_flags(pair)
        spans = to_spans(whole_edits(pair, flags) if self.context else flags | gold)
        if self.false_alarms == 1:
            return spans
        return [s for s in spans if gold & {*range(*s)} or rng.random() < self.false_alarms]
