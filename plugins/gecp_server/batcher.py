"""One thread corrects. What arrives while it works is its next batch."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from gecp import Edit
from gecp_server.pool import Served
from gecp_server.settings import RefusalError

BATCH = 20_000  # characters, unless one request has more
ENOUGH = 32  # requests, to start a batch without waiting
LONGEST_WAIT = 0.05  # seconds

Edits = list[tuple[Edit, ...]]


class CorrectionRequest(NamedTuple):
    """What the requests of one batch share."""

    served: Served
    threshold: float | None = None
    protect: tuple[str, ...] = ()
    tokenized: bool = False
    typed: bool = True


@dataclass(frozen=True, eq=False)
class _Job:
    order: CorrectionRequest
    texts: Sequence[str]
    answer: asyncio.Future[Edits]


class Batcher:
    def __init__(self, limit: int, observe: Callable[[int], None]) -> None:
        self._limit, self._observe = limit, observe
        self._jobs: list[_Job] = []
        self._arrival = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, "gecp-server")
        self._worker: asyncio.Task[None] | None = None

    @property
    def waiting(self) -> int:
        return len(self._jobs)

    async def correct(self, order: CorrectionRequest, texts: Sequence[str]) -> Edits:
        if self.waiting >= self._limit:
            raise RefusalError(503, f"{self._limit} requests are waiting. Try again soon.")
        job = _Job(order, texts, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self._arrival.set()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await job.answer

    async def _work(self) -> None:
        while self._jobs:
            batch, size = list[_Job](), 0
            for job in self._jobs:
                own = sum(map(len, job.texts))
                if job.order == self._jobs[0].order and (not batch or size + own <= BATCH):
                    batch.append(job)
                    size += own
            self._observe(len(batch))
            began = time.monotonic()
            await self._answer(batch)
            wanted = min(len(self._jobs), ENOUGH)
            self._jobs = [job for job in self._jobs if job not in batch]
            if wanted > 1:
                await self._gather(wanted, min((time.monotonic() - began) / 2, LONGEST_WAIT))

    async def _gather(self, wanted: int, seconds: float) -> None:
        """Busy clients ask again at once. Without this wait they take turns, in small batches."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._jobs) < wanted:
                    self._arrival.clear()
                    await self._arrival.wait()

    async def _answer(self, batch: list[_Job]) -> None:
        try:
            found = await asyncio.get_running_loop().run_in_executor(self._thread, _correct, batch)
        except Exception as error:
            if len(batch) > 1:  # One request's failure is not the others'.
                for job in batch:
                    await self._answer([job])
            elif not batch[0].answer.done():
                batch[0].answer.set_exception(error)
            return
        for job, own in zip(batch, found, strict=True):
            if not job.answer.done():
                job.answer.set_result(own)


def _correct(batch: Sequence[_Job]) -> list[Edits]:
    served, threshold, protect, tokenized, typed = batch[0].order
    texts = (text for job in batch for text in job.texts)
    documents = (own for job in batch for own in ["\n".join(job.texts)] * len(job.texts))
    results = served.corrector.correct(
        texts,
        threshold=threshold,
        protect=protect,
        tokenized=tokenized,
        typed=typed,
        documents=documents,
    )
    edits = (result.edits for result in results)
    return [list(islice(edits, len(job.texts))) for job in batch]
