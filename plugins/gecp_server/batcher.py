"""Batches requests for one worker thread. The requests that arrive while it works form its next
batch."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from gecp import Corrector, Edit
from gecp_server.pool import LoadedModel
from gecp_server.responses import RefusalError

MAX_BATCH_CHARACTERS = 20_000  # A single request that is longer forms a batch alone.
ENOUGH_REQUESTS = 32  # With this many requests queued, a batch starts without waiting.
MAX_WAIT_SECONDS = 0.05

Edits = list[tuple[Edit, ...]]


class BatchKey(NamedTuple):
    """The model and its arguments. Requests can share a batch only if their keys are equal."""

    model: LoadedModel
    threshold: float | None = None
    protect: tuple[str, ...] = ()
    tokenized: bool = False
    typed: bool = True
    caution: float | None = None
    ignore_types: frozenset[str] = frozenset()
    type_thresholds: frozenset[tuple[str, float]] = frozenset()

    def corrector(self) -> Corrector:
        return self.model.corrector.limited(
            caution=self.caution,
            ignore_types=self.ignore_types,
            type_thresholds=dict(self.type_thresholds),
        )


@dataclass(frozen=True, eq=False)
class _Job:
    key: BatchKey
    texts: Sequence[str]
    future: asyncio.Future[Edits]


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

    async def correct(self, key: BatchKey, texts: Sequence[str]) -> Edits:
        if self.waiting >= self._limit:
            raise RefusalError(503, f"{self._limit} requests are waiting. Try again soon.")
        job = _Job(key, texts, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self._arrival.set()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await job.future

    async def _work(self) -> None:
        while self._jobs:
            batch, room = list[_Job](), MAX_BATCH_CHARACTERS
            for job in self._jobs:
                size = sum(map(len, job.texts))
                if job.key == self._jobs[0].key and (not batch or size <= room):
                    batch.append(job)
                    room -= size
            self._observe(len(batch))
            began = time.monotonic()
            await self._run(batch)
            wanted = min(len(self._jobs), ENOUGH_REQUESTS)
            self._jobs = [job for job in self._jobs if job not in batch]
            if wanted > 1:
                await self._wait_for(wanted, min((time.monotonic() - began) / 2, MAX_WAIT_SECONDS))

    async def _wait_for(self, wanted: int, seconds: float) -> None:
        """Wait briefly for `wanted` jobs. Busy clients send their next request at once, and without
        this wait they would take turns in small batches."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._jobs) < wanted:
                    self._arrival.clear()
                    await self._arrival.wait()

    async def _run(self, batch: list[_Job]) -> None:
        try:
            results = await asyncio.wrap_future(self._thread.submit(_correct, batch))
        except Exception as error:
            if len(batch) > 1:  # Retry one by one, so that only the faulty request fails.
                for job in batch:
                    await self._run([job])
            elif not batch[0].future.done():
                batch[0].future.set_exception(error)
            return
        for job, edits in zip(batch, results, strict=True):
            if not job.future.done():
                job.future.set_result(edits)


def _correct(batch: Sequence[_Job]) -> list[Edits]:
    key = batch[0].key
    texts = (text for job in batch for text in job.texts)
    documents = (document for job in batch for document in ["\n".join(job.texts)] * len(job.texts))
    results = key.corrector().correct(
        texts,
        threshold=key.threshold,
        protect=key.protect,
        tokenized=key.tokenized,
        typed=key.typed,
        documents=documents,
    )
    edits = (result.edits for result in results)
    return [list(islice(edits, len(job.texts))) for job in batch]
