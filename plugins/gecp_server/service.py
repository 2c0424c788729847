"""What the routes share."""

import asyncio
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from gecp import Edit
from gecp.plugin.documents import MAX_MARKUP, DocumentKind, document_views, restore_edits
from gecp_server.batcher import Batcher, CorrectionRequest
from gecp_server.pool import ModelPool
from gecp_server.settings import RefusalError, ServerSettings


class Service:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings, self.shelf = settings, ModelPool(settings)
        self.metrics = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("gecp_requests", "Answers", ["route", "status"], registry=own)
        self.seconds = Histogram("gecp_request_seconds", "Time to answer", ["route"], registry=own)
        self._characters = Counter("gecp_characters", "Text checked", ["lang"], registry=own)
        sizes = [2**n for n in range(9)]
        batches = Histogram(
            "gecp_batch_requests", "Requests in a batch", buckets=sizes, registry=own
        )
        self._batcher = Batcher(settings.max_queue, batches.observe)
        Gauge("gecp_queue", "Requests not yet answered", registry=own).set_function(
            lambda: self._batcher.waiting
        )

    def require_short(self, text: str) -> None:
        if len(text) > (limit := self.settings.max_text):
            problem = f"The text has {len(text):,} characters, and the limit is {limit:,}."
            raise RefusalError(413, f"{problem} Send it in parts.")

    async def edits(
        self, text: str, kind: DocumentKind, order: CorrectionRequest
    ) -> tuple[list[Edit], int]:
        """Of a document, and how many were left out for its markup's sake."""
        self._characters.labels(order.served.lang).inc(len(text))
        spaced = order.served.corrector.toolkit.language.spaced
        read = partial(document_views, text, "lines" if order.tokenized else kind, spaced)
        views = await asyncio.to_thread(read) if kind in MAX_MARKUP else read()
        return restore_edits(
            views, await self._batcher.correct(order, [view.text for view in views])
        )
