"""Shares one worker thread fairly among the requests.

A batch takes the same number of sentences from each request, and no more than the shortest has
left. So a short request waits for one batch of a long one, and never for all of it.
"""

import asyncio
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from gecp import Correction
from gecp.plugin.documents import CorrectionJob
from gecp_server.responses import RefusalError

BATCH_SENTENCES = 32
MAX_WAIT_SECONDS = 0.05


@dataclass(eq=False)
class _Request:
    key: Hashable
    start: Callable[[], CorrectionJob]
    future: asyncio.Future[list[Correction]]
    job: CorrectionJob | None = None


class Batcher:
    def __init__(self, limit: int, observe: Callable[[int], None]) -> None:
        self._limit, self._observe = limit, observe
        self._requests: list[_Request] = []
        self._arrival = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, "gecp-server")
        self._worker: asyncio.Task[None] | None = None

    @property
    def waiting(self) -> int:
        return len(self._requests)

    async def correct(self, key: Hashable, start: Callable[[], CorrectionJob]) -> list[Correction]:
        """Requests with equal keys share batches. Cancelling the call drops its remaining work."""
        if self.waiting >= self._limit:
            raise RefusalError(503, f"{self._limit} requests are waiting. Try again soon.")
        request = _Request(key, start, asyncio.get_running_loop().create_future())
        self._requests.append(request)
        self._arrival.set()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        try:
            return await request.future
        finally:
            self._requests = [other for other in self._requests if other is not request]

    async def _work(self) -> None:
        while waiting := [request for request in self._requests if not request.future.done()]:
            batch = [r for r in waiting if r.key == waiting[0].key][: 2 * BATCH_SENTENCES]
            self._observe(len(batch))
            began = time.monotonic()
            await self._run(batch)
            wanted = min(self.waiting, BATCH_SENTENCES)
            # The requests that were served go to the back, so that those of other keys get a turn.
            unfinished = (request for request in self._requests if not request.future.done())
            self._requests = sorted(unfinished, key=batch.__contains__)
            if wanted > 1:
                await self._wait_for(wanted, min((time.monotonic() - began) / 2, MAX_WAIT_SECONDS))

    async def _wait_for(self, wanted: int, seconds: float) -> None:
        """Wait briefly for `wanted` requests. Busy clients send their next one at once, and without
        this wait they would take turns in small batches."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.waiting < wanted:
                    self._arrival.clear()
                    await self._arrival.wait()

    async def _run(self, batch: list[_Request]) -> None:
        try:
            results = await asyncio.wrap_future(self._thread.submit(_advance, batch))
        except Exception as error:
            if len(batch) > 1:  # Retry one by one, so that only the faulty request fails.
                for request in batch:
                    await self._run([request])
            elif not batch[0].future.done():
                batch[0].future.set_exception(error)
            return
        for request, corrections in zip(batch, results, strict=True):
            if corrections is not None and not request.future.done():
                request.future.set_result(corrections)


def _advance(batch: Sequence[_Request]) -> list[list[Correction] | None]:
    """Correct one batch, and return the result of each request that it has finished."""
    jobs = []
    for request in batch:
        request.job = request.job or request.start()
        jobs.append(request.job)
    if busy := [job for job in jobs if job.remaining]:
        share = max(BATCH_SENTENCES // len(busy), 1)
        CorrectionJob.advance(busy, min(share, *(job.remaining for job in busy)))
    return [None if job.remaining else job.finish() for job in jobs]
