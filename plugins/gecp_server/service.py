"""The state that all routes share: the models, the batcher and the metrics."""

import asyncio
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from gecp import Edit
from gecp.plugin.documents import MAX_MARKUP, DocumentKind, document_views, restore_edits
from gecp_server.batcher import Batcher, BatchKey
from gecp_server.pool import ModelPool
from gecp_server.responses import RefusalError
from gecp_server.settings import ServerSettings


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

    async def edits(self, text: str, kind: DocumentKind, key: BatchKey) -> tuple[list[Edit], int]:
        """Return a document's edits, and the number that were dropped to protect its markup."""
        self._characters.labels(key.model.lang).inc(len(text))
        spaced = key.model.language.spaced
        read = partial(document_views, text, "lines" if key.tokenized else kind, spaced)
        views = await asyncio.to_thread(read) if kind in MAX_MARKUP else read()
        return restore_edits(views, await self._batcher.correct(key, [v.text for v in views]))
