"""What search needs of an encoder-decoder, whichever engine runs it."""

from collections.abc import Sequence
from typing import Protocol

from gecp_engine.batching import Batching
from gecp_engine.decoding.values import Source

Rows = Sequence[Sequence[int]]
Choice = tuple[int, float]
"""A subword and its log-probability."""


class Batch(Protocol):
    """A batch of sources during decoding, with one row for each hypothesis."""

    def best(self, tokens: Rows, count: int) -> list[list[Choice]]:
        """Read each row's tokens, and return the `count` likeliest subwords after the last one."""

    def check(self, tokens: Rows, expected: Rows) -> list[list[Choice]]:
        """Read each row's tokens, and return the likeliest subword after each token, up to the
        first that differs from the expected subword."""

    def keep(self, rows: Sequence[int], accepted: Sequence[int]) -> None:
        """Continue with only `rows`. Row i keeps the first `accepted[i]` of the tokens that it
        has just read."""


class Runner(Protocol):
    """An encoder-decoder in one of the engines."""

    batching: Batching

    def lookahead(self, rows: int) -> int:
        """Return how many subwords of its draft each row checks in one pass, in a batch of
        `rows` rows. With 0, greedy decoding is a plain beam search of size 1."""

    def start(self, sources: Sequence[Source]) -> Batch: ...

    def attention(self, source: Source, tokens: Sequence[int]) -> list[list[float]]:
        """Read `tokens`, and return the decoder's attention over the source at each."""


def until_mismatch(choices: Sequence[Choice], expected: Sequence[int]) -> list[Choice]:
    """Cut `choices` off after the first one that is not the expected subword."""
    pairs = enumerate(zip(choices, expected, strict=False))
    return list(choices[: next((n + 1 for n, ((got, _), wanted) in pairs if got != wanted), None)])
