"""Sets up the HTTP server."""

import asyncio

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_SECONDS = 20.0
"""A connection is closed if its request is incomplete, and nothing arrives for N seconds."""


class _Connection(H11Protocol):
    """Uses h11, since httptools drops the body of a POST with Java's `Upgrade: h2c`.

    uvicorn itself closes only the connections that are idle after a response.
    """

    _timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(IDLE_SECONDS, self._close_if_idle)

    def data_received(self, data: bytes) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(IDLE_SECONDS, self._close_if_idle)
        super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _close_if_idle(self) -> None:
        cycle = self.cycle
        if cycle and not (cycle.more_body or cycle.response_complete):  # It awaits its answer.
            self._timer = self.loop.call_later(IDLE_SECONDS, self._close_if_idle)
        else:
            self.transport.close()


def http_server(app: ASGIApp) -> uvicorn.Server:
    # The access log is off, since the URL of a GET request holds the user's text.
    config = uvicorn.Config(
        app, http=_Connection, ws="none", access_log=False, log_level="error", server_header=False
    )
    return uvicorn.Server(config)
