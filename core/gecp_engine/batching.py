"""Groups sentences into the batches that a network reads."""

import threading
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain
from typing import TypeVar

from gecp.system.errors import GecpError

REFERENCE_SIZE = 32
_WORKER = "gecp-batch"
_MIN_TOKENS_TO_HALVE = 100  # Fewer subwords do not repay opening the workers' session.

Result = TypeVar("Result")


@dataclass(frozen=True)
class Batching:
    """How an engine batches its input. `Inference.batching` and `graph_batching` make one."""

    tokens: int | None
    """The most subwords in a batch of similar lengths. None keeps the order of the input."""
    workers: int = 1
    """The number of batches that are processed at the same time."""
    halving: bool = False
    """Whether a small input is split into two even batches, since one batch keeps little more
    than one core busy."""
    too_large: tuple[type[Exception], ...] = ()
    """The errors after which a batch is tried again in two halves."""

    def map(
        self,
        work: Callable[[Sequence[int]], Sequence[Result]],
        lengths: Sequence[int],
        size: int | None = None,
        width: int = 1,
    ) -> list[Result]:
        """Process items in batches.

        Args:
            work: Takes the indices of the items in one batch, and returns one result for each.
            lengths: The length of each item, in subwords.
            size: A fixed number of items for each batch, in place of `tokens`.
            width: The number of rows that one item takes, such as the size of a beam.

        Returns:
            The result of each item, in the order of `lengths`.

        Example:
            >>> Batching(tokens=8).map(lambda batch: [len(batch)] * len(batch), [7, 3, 4])
            [1, 2, 2]
        """
        batches = self._split(lengths, size, width)
        if self.workers == 1 or len(batches) < 2 or size is not None:
            results = [self._attempt(work, batch) for batch in batches]
        else:
            batches.reverse()  # The workers end together if the short sentences come last.
            with ThreadPoolExecutor(self.workers, _WORKER) as pool:
                results = [*pool.map(partial(self._attempt, work), batches)]
        by_index = dict(zip(chain(*batches), chain(*results), strict=True))
        return [by_index[index] for index in range(len(lengths))]

    def _attempt(
        self, work: Callable[[Sequence[int]], Sequence[Result]], batch: Sequence[int]
    ) -> Sequence[Result]:
        with suppress(*self.too_large):
            return work(batch)
        if len(batch) == 1:
            raise GecpError(
                "The device has no memory for even one sentence. Free it, or use the CPU."
            )
        middle = len(batch) // 2
        return [*self._attempt(work, batch[:middle]), *self._attempt(work, batch[middle:])]

    def _split(self, lengths: Sequence[int], size: int | None, width: int) -> list[list[int]]:
        order = list(range(len(lengths)))
        if self.tokens is not None:
            if size is None:
                return self._by_length(lengths, self.tokens // width)
            order.sort(key=lengths.__getitem__)
        size = size or REFERENCE_SIZE
        return [order[first : first + size] for first in range(0, len(order), size)]

    def _by_length(self, lengths: Sequence[int], tokens: int) -> list[list[int]]:
        """The split ignores the number of workers, so that this number cannot change a result."""
        if not (self.halving and _MIN_TOKENS_TO_HALVE <= (total := sum(lengths)) <= 2 * tokens):
            return batches_by_length(lengths, tokens)
        order = sorted(range(len(lengths)), key=lengths.__getitem__)
        middle = bisect(list(accumulate(lengths[index] for index in order)), total / 2)
        halves = order[:middle], order[middle:]
        return [batch for half in halves for batch in batches_by_length(lengths, tokens, half)]


def is_worker() -> bool:
    """Return whether this thread processes one of several batches that run at the same time."""
    return threading.current_thread().name.startswith(_WORKER)


def batches_by_length(
    lengths: Sequence[int], tokens: int, order: Iterable[int] | None = None
) -> list[list[int]]:
    """Group indices into batches of at most `tokens` subwords, padding included. An item that is
    longer than that gets a batch to itself."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)) if order is None else order, key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > tokens:
            batches.append([])
        batches[-1].append(index)
    return batches
