"""The corrector's language (section 4 of the paper).

It reads `The bus <s1> are </s1> late <s2> , </s2>` and writes `<s1> is </s1> <s2> . </s2>`. The
marks are tokens that no text gives, so a `<s1>` in a sentence is only text.
"""

from collections.abc import Iterator, Sequence

from gecp_engine.decoding import Codec, Source
from gecp_esdesc.spans import Span
from gecp_torch import Pair

MARKS = 8  # pairs of them. A sentence with more spans is read once for each so many.


def in_groups(codec: Codec, spans: Sequence[Span]) -> Iterator[Sequence[Span]]:
    size = codec.description.marks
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
    return codec.source(body + encode(words[position:]), draft)


def encode_spans(codec: Codec, pair: Pair, spans: Sequence[Span]) -> tuple[Source, list[int]]:
    """Each edit must lie inside a span, or outside them all."""
    target = [
        token
        for number, span in enumerate(spans)
        for token in _enclosed(codec, number, pair.part(*span).target)
    ]
    return marked_source(codec, pair.words, spans), [*target, codec.vocabulary.end]


def find_span(codec: Codec, output: Sequence[int], number: int) -> Span | None:
    """Where an output has a span's correction. None if a mark is missing, doubled or crossed."""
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
