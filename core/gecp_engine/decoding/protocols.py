"""What search needs of an encoder-decoder, whichever engine runs it."""

from collections.abc import Sequence
from typing import Protocol

from gecp_engine.batching import Batching
from gecp_engine.decoding.values import Source

Rows = Sequence[Sequence[int]]
Choice = tuple[int, float]
"""A subword and its log-probability."""


class Batch(Protocol):
    """Sources in the middle of decoding, with one row for each hypothesis."""

    def best(self, tokens: Rows, count: int) -> list[list[Choice]]:
        """Read each row's tokens, and give the `count` likeliest subwords after its last."""

    def check(self, tokens: Rows, expected: Rows) -> list[list[Choice]]:
        """Read each row's tokens, and give the likeliest subword after each, up to the first that
        is not the expected one."""

    def keep(self, rows: Sequence[int], accepted: Sequence[int]) -> None:
        """Go on with these rows, each with only so many of the tokens that it has just read."""


class Runner(Protocol):
    batching: Batching

    def lookahead(self, rows: int) -> int:
        """How many subwords of its draft each of so many rows checks in a pass. With 0, greedy
        decoding is a plain beam of one."""

    def start(self, sources: Sequence[Source]) -> Batch: ...


def until_mismatch(choices: Sequence[Choice], expected: Sequence[int]) -> list[Choice]:
    pairs = enumerate(zip(choices, expected, strict=False))
    return list(choices[: next((n + 1 for n, ((got, _), own) in pairs if got != own), None)])
