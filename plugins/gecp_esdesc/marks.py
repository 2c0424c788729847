"""The input and output format of the corrector (section 4 of the paper).

The corrector reads `The bus <s1> are </s1> late <s2> , </s2>` and writes `<s1> is </s1> <s2> .
</s2>`. The marks are ids that no text gives, so a `<s1>` in a sentence is only text.
"""

from collections.abc import Iterator, Sequence

from gecp_engine.decoding import Codec, Source
from gecp_esdesc.spans import Span
from gecp_torch import Pair

MARKS = 8  # The number of pairs of marks. A sentence with more spans is read several times.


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
