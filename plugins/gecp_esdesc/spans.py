"""Flags erroneous words, joins them into spans, and marks those for the corrector (sections 3 and 4
of the paper).

The corrector reads `The bus <s1> are </s1> late <s2> , </s2>` and writes `<s1> is </s1> <s2> .
</s2>`. The marks are ids that no text gives, so a `<s1>` in a sentence is only text.
"""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from gecp.plugin import TokenEdit
from gecp_engine.decoding import Codec, Source
from gecp_torch import Pair

Span = tuple[int, int]

SAMPLED_WORDS = 0.15  # Sampled spans cover this share of a sentence, as in SpanBERT.
GROWTH = 0.5  # The probability that a sampled span grows by a word. Detected spans are short.
MARKS = 8  # The number of pairs of marks. A sentence with more spans is read several times.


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


def group_spans(codec: Codec, spans: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """Split spans into groups that have no more spans than there are marks."""
    size = codec.config.marks
    return (spans[first : first + size] for first in range(0, len(spans), size))


def marked_source(codec: Codec, words: Sequence[str], spans: Sequence[Span]) -> Source:
    encode = codec.vocabulary.encode
    body: list[int] = []
    draft: list[int] = []
    position = 0
    for number, (start, end) in enumerate(spans):
        body += encode(words[position:start])
        span = _enclosed(codec, number, words[start:end])
        draft += range(len(body), len(body) + len(span))
        body += span
        position = end
    return codec.frame(body + encode(words[position:]), draft)


def encode_spans(codec: Codec, pair: Pair, spans: Sequence[Span]) -> tuple[Source, list[int]]:
    """Encode a training pair with marked spans. Each edit must lie inside a span or outside all."""
    corrections = enumerate(pair.chunk(*span).target for span in spans)
    target = [token for number, words in corrections for token in _enclosed(codec, number, words)]
    return marked_source(codec, pair.words, spans), [*target, codec.vocabulary.end]


def find_span(codec: Codec, output: Sequence[int], number: int) -> Span | None:
    """Return the range of a span's correction in an output, or None if one of its marks is
    missing, doubled or crossed."""
    opening, closing = _marks(codec, number)
    if output.count(opening) != 1 or output.count(closing) != 1:
        return None
    start, end = output.index(opening) + 1, output.index(closing)
    is_text = all(token < codec.vocabulary.size for token in output[start:end])
    return (start, end) if start <= end and is_text else None


def _marks(codec: Codec, number: int) -> tuple[int, int]:
    opening = codec.vocabulary.size + 2 * number
    return opening, opening + 1


def _enclosed(codec: Codec, number: int, words: Sequence[str]) -> list[int]:
    opening, closing = _marks(codec, number)
    return [opening, *codec.vocabulary.encode(words), closing]
