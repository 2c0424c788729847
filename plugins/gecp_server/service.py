"""The state that all routes share: the models, the batcher and the metrics."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.requests import ClientDisconnect, Request

from gecp import Correction, Edit
from gecp.plugin.documents import MAX_MARKUP, DocumentKind, document_views, restore_edits
from gecp_server.batcher import Batcher
from gecp_server.pool import LoadedModel, ModelPool
from gecp_server.responses import RefusalError
from gecp_server.settings import ServerSettings


@dataclass(frozen=True)
class Choices:
    """How a request wants its text corrected."""

    threshold: float | None = None
    protect: Sequence[str] = ()
    tokenized: bool = False
    typed: bool = True
    limits: Mapping[str, Any] = field(default_factory=dict)
    """These are keywords of `Corrector.limited`."""


class Service:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings, self.pool = settings, ModelPool(settings)
        self.metrics = reg = CollectorRegistry()
        ProcessCollector(registry=reg)
        self.requests = Counter("gecp_requests", "Answers", ["route", "status"], registry=reg)
        self.seconds = Histogram("gecp_request_seconds", "Time to answer", ["route"], registry=reg)
        self._characters = Counter("gecp_characters", "Text checked", ["lang"], registry=reg)
        sizes = [2**n for n in range(9)]
        batch = Histogram("gecp_batch_requests", "Requests in a batch", buckets=sizes, registry=reg)
        self._batcher = Batcher(settings.max_queue, batch.observe)
        queue = Gauge("gecp_queue", "Requests not yet answered", registry=reg)
        queue.set_function(lambda: self._batcher.waiting)

    def check_length(self, text: str) -> None:
        if len(text) > (limit := self.settings.max_text):
            problem = f"The text has {len(text):,} characters, and the limit is {limit:,}."
            raise RefusalError(413, f"{problem} Send it in parts.")

    async def edits(
        self, client: Request, text: str, kind: DocumentKind, model: LoadedModel, how: Choices
    ) -> tuple[list[Edit], int]:
        """Return a document's edits, and the number that were dropped to protect its markup."""
        self._characters.labels(model.lang).inc(len(text))
        corrector = model.corrector.limited(**how.limits)
        read = partial(
            document_views, text, "lines" if how.tokenized else kind, model.language.spaced
        )
        views = await asyncio.to_thread(read) if kind in MAX_MARKUP else read()
        texts = [view.text for view in views]
        threshold = corrector.threshold if how.threshold is None else how.threshold
        start = partial(
            corrector.start,
            texts,
            threshold=threshold,
            protect=how.protect,
            tokenized=how.tokenized,
            typed=how.typed,
            documents=["\n".join(texts)] * len(texts),
        )
        results = await _while_connected(client, self._batcher.correct((model, threshold), start))
        corrector.warn_of_faults()
        return restore_edits(views, [result.edits for result in results])


async def _while_connected(client: Request, work: Awaitable[list[Correction]]) -> list[Correction]:
    """Cancel the work if the client goes away. Its body is read, so nothing else can arrive."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(client.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
