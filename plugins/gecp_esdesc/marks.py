"""The corrector's language (section 4 of the paper).

It reads `The bus <s1> are </s1> late <s2> , </s2>` and writes `<s1> is </s1> <s2> . </s2>`. The
marks are tokens that no text gives, so a `<s1>` in a sentence is only text.
"""

from collections.abc import Iterator, Sequence

from gecp_esdesc.spans import Span
from gecp_torch.generator.generator import Generator, Lesson
from gecp_torch.generator.network import Source
from gecp_torch.pairs import Pair

MARKS = 8  # pairs of them. A sentence with more spans is read once for each so many.


def in_groups(generator: Generator, spans: Sequence[Span]) -> Iterator[Sequence[Span]]:
    size = generator.description.marks
    return (spans[first : first + size] for first in range(0, len(spans), size))


def marked_source(generator: Generator, words: Sequence[str], spans: Sequence[Span]) -> Source:
    encode = generator.vocabulary.encode
    body: list[int] = []
    draft: list[int] = []
    position = 0
    for number, (start, end) in enumerate(spans):
        body += encode(words[position:start])
        span = _enclosed(generator, number, words[start:end])
        draft += range(len(body), len(body) + len(span))
        body += span
        position = end
    return generator.source(body + encode(words[position:]), draft)


def span_lesson(generator: Generator, pair: Pair, spans: Sequence[Span]) -> Lesson:
    """Each edit must lie inside a span, or outside them all."""
    target = [
        token
        for number, span in enumerate(spans)
        for token in _enclosed(generator, number, pair.part(*span).target)
    ]
    return marked_source(generator, pair.words, spans), [*target, generator.vocabulary.end]


def find_span(generator: Generator, output: Sequence[int], number: int) -> Span | None:
    """Where an output has a span's correction. None if a mark is missing, doubled or crossed."""
    opening, closing = _marks(generator, number)
    if output.count(opening) != 1 or output.count(closing) != 1:
        return None
    start, end = output.index(opening) + 1, output.index(closing)
    is_text = all(token < generator.vocabulary.size for token in output[start:end])
    return (start, end) if start <= end and is_text else None


def _marks(generator: Generator, number: int) -> tuple[int, int]:
    opening = generator.vocabulary.size + 2 * number
    return opening, opening + 1


def _enclosed(generator: Generator, number: int, words: Sequence[str]) -> list[int]:
    opening, closing = _marks(generator, number)
    return [opening, *generator.vocabulary.encode(words), closing]
