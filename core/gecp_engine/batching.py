"""Which sentences a network reads together."""

import threading
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import TypeVar

REFERENCE_SIZE = 32
_WORKER = "gecp-batch"
_LEAST_TO_HALVE = 100  # subwords; fewer are not worth opening the workers' session for

Result = TypeVar("Result")


@dataclass(frozen=True)
class Batching:
    tokens: int | None
    """The subwords in a batch of similar lengths. None keeps the input's order."""
    workers: int = 1
    """How many batches are worked on at once."""
    halving: bool = False
    """Whether a few sentences make two even batches, since one keeps little over a core busy."""

    def map(
        self,
        work: Callable[[Sequence[int]], Sequence[Result]],
        lengths: Sequence[int],
        size: int | None = None,
        width: int = 1,
    ) -> list[Result]:
        """Each item's result, in order. `work` gets the indices of a batch: `size` of them, if
        that is given. Each item takes `width` rows."""
        batches = self._split(lengths, size, width)
        if self.workers == 1 or len(batches) < 2 or size is not None:
            results = [*map(work, batches)]
        else:
            batches.reverse()  # The workers end together if the short sentences come last.
            with ThreadPoolExecutor(self.workers, _WORKER) as pool:
                results = [*pool.map(work, batches)]
        found = dict(zip(chain(*batches), chain(*results), strict=True))
        return [found[index] for index in range(len(lengths))]

    def _split(self, lengths: Sequence[int], size: int | None, width: int) -> list[list[int]]:
        order = list(range(len(lengths)))
        if self.tokens is not None:
            if size is None:
                return self._by_length(lengths, self.tokens // width)
            order.sort(key=lengths.__getitem__)
        size = size or REFERENCE_SIZE
        return [order[first : first + size] for first in range(0, len(order), size)]

    def _by_length(self, lengths: Sequence[int], tokens: int) -> list[list[int]]:
        """The number of workers plays no part, so that it cannot change a result."""
        if not (self.halving and _LEAST_TO_HALVE <= (total := sum(lengths)) <= 2 * tokens):
            return batches_by_length(lengths, tokens)
        order = sorted(range(len(lengths)), key=lengths.__getitem__)
        middle = bisect(list(accumulate(lengths[index] for index in order)), total / 2)
        halves = order[:middle], order[middle:]
        return [batch for half in halves for batch in batches_by_length(lengths, tokens, half)]


def is_worker() -> bool:
    """Whether this thread's batch has others beside it."""
    return threading.current_thread().name.startswith(_WORKER)


def batches_by_length(
    lengths: Sequence[int], tokens: int, order: Iterable[int] | None = None
) -> list[list[int]]:
    """Indices in batches of at most `tokens`, padding included. A longer item stands alone."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)) if order is None else order, key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > tokens:
            batches.append([])
        batches[-1].append(index)
    return batches
