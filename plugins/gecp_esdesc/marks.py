"""The input and output format of the corrector (section 4 of the paper).

The corrector reads `The bus <s1> are </s1> late <s2> , </s2>` and writes `<s1> is </s1> <s2> .
</s2>`. The marks are ids that no text gives, so a `<s1>` in a sentence is only text.

With `context`, the output is `The bus <s> is </s> late <s> . </s>`. The decoder still chooses only
what is inside the marks, but it continues a sentence, as it did in pre-training. The text between
the spans tells them apart, so their marks need no numbers.

With `trailing_marks`, the encoder reads `The bus are late , <s> </s>` whatever the spans are, and
the marks stand in their places only in the draft that the decoder copies.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from gecp_engine.decoding import Codec, Source
from gecp_esdesc.spans import Span
from gecp_torch import Pair

MARKS = 8  # The number of pairs of marks. A sentence with more spans is read several times.


def group_spans(codec: Codec, spans: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """Split spans into groups that have no more spans than there are marks."""
    size = codec.config.marks
    return (spans[first : first + size] for first in range(0, len(spans), size))


def marked_source(codec: Codec, words: Sequence[str], spans: Sequence[Span]) -> Source:
    if codec.config.trailing_marks:
        return _with_marked_draft(codec, words, spans)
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
    return codec.frame(body + encode(words[position:]), None if codec.config.context else draft)


def _with_marked_draft(codec: Codec, words: Sequence[str], spans: Sequence[Span]) -> Source:
    starts = [*accumulate(map(codec.vocabulary.cost, words), initial=0)]
    opening, closing = starts[-1], starts[-1] + 1
    draft = [*range(starts[-1])]
    for start, end in reversed(spans):
        draft.insert(starts[end], closing)
        draft.insert(starts[start], opening)
    return codec.frame([*codec.vocabulary.encode(words), *mark_ids(codec, 0)], draft)


def encode_spans(codec: Codec, pair: Pair, spans: Sequence[Span]) -> tuple[Source, list[int]]:
    """Encode a training pair with marked spans. Each edit must lie inside a span or outside all.

    With `context`, the target is the whole corrected sentence, so unmarked edits are learned too.
    """
    vocabulary, position = codec.vocabulary, 0
    target: list[int] = []

    def between(start: int, end: int) -> list[int]:
        return vocabulary.encode(pair.chunk(start, end).target) if codec.config.context else []

    for number, (start, end) in enumerate(spans):
        target += between(position, start) + _enclosed(codec, number, pair.chunk(start, end).target)
        position = end
    target += [*between(position, len(pair.words)), vocabulary.end]
    return marked_source(codec, pair.words, spans), target


def find_span(codec: Codec, output: Sequence[int], number: int) -> Span | None:
    """Return the range of a span's correction in an output, or None if one of its marks is
    missing, doubled or crossed."""
    opening, closing = mark_ids(codec, number)
    ends = [place for place, token in enumerate(output) if token == closing]
    if codec.config.context and number < len(ends):
        # The search itself has written an opening mark after each closing one.
        start, end = output.index(opening, [0, *ends][number]) + 1, ends[number]
    elif not codec.config.context and output.count(opening) == len(ends) == 1:
        start, end = output.index(opening) + 1, ends[0]
    else:
        return None
    is_text = all(token < codec.vocabulary.size for token in output[start:end])
    return (start, end) if start <= end and is_text else None


def mark_ids(codec: Codec, number: int) -> tuple[int, int]:
    opening = codec.vocabulary.size + (0 if codec.config.context else 2 * number)
    return opening, opening + 1


def _enclosed(codec: Codec, number: int, words: Sequence[str]) -> list[int]:
    opening, closing = mark_ids(codec, number)
    return [opening, *codec.vocabulary.encode(words), closing]
