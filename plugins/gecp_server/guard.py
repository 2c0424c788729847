"""Middleware that checks each request's origin, size and token, and records its metrics."""

import secrets
import time
import traceback
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gecp import GecpError
from gecp.plugin import log
from gecp_server.languagetool import form_fields
from gecp_server.responses import RefusalError, error_response
from gecp_server.service import Service
from gecp_server.settings import is_loopback

_PUBLIC_PATHS = "/", "/health", "/v2/healthcheck", "/docs", "/openapi.json"
_TOKEN_FIELDS = "apiKey", "password"
"""LanguageTool's clients send their secret in these form fields."""
_CLIENT_LEFT = 499  # The metrics count an abandoned request under the status that nginx logs.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service, self._settings = app, service, service.settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.monotonic(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if (error := await self._attempt(scope, receive, sending)) and not status:
            await error(scope, receive, sending)
        route = getattr(scope.get("route"), "path", "other")
        self._service.requests.labels(route, str(status or _CLIENT_LEFT)).inc()
        self._service.seconds.labels(route).observe(time.monotonic() - began)

    async def _attempt(self, scope: Scope, receive: Receive, send: Send) -> Response | None:
        """Pass the request on to the application. If that fails, return the error response."""
        path, headers = scope["path"], Headers(scope=scope)
        try:
            self._check_origin(headers)
            body = [await self._body(Request(scope, receive))]
            self._check_token(scope, headers, body[0])

            async def replay() -> Message:
                return {"type": "http.request", "body": body.pop()} if body else await receive()

            await self._app(scope, replay, send)
        except ClientDisconnect:
            pass
        except RefusalError as error:
            return error_response(path, error.status, str(error))
        except GecpError as error:
            return error_response(path, 400, str(error))
        except Exception as error:
            # The message may quote the user's text, so only the type and traceback are logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            log.warning(f"A request failed with {type(error).__name__}:\n{place}")
            return error_response(path, 500, "The server failed. Its log says where.")
        return None

    def _check_origin(self, headers: Headers) -> None:
        """Refuse calls from other sites. A foreign page can make a browser call loopback, also
        under the page's own host name (DNS rebinding)."""
        settings, host, origin = self._settings, headers.get("host", ""), headers.get("origin", "")
        try:
            name, page = urlsplit(f"//{host}").hostname or "", urlsplit(origin)
        except ValueError:
            raise RefusalError(400, "The Host or Origin header cannot be read.") from None
        if is_loopback(settings.host) and not settings.token and not is_loopback(name):
            raise RefusalError(403, "Without a token, call this server as localhost or 127.0.0.1.")
        is_foreign = origin == "null" or (page.scheme in ("http", "https") and page.netloc != host)
        # A proxy may change the Host header, but the browser still knows the page's own requests.
        is_foreign = is_foreign and headers.get("sec-fetch-site") != "same-origin"
        if is_foreign and not {origin, "*"} & set(settings.origins):
            raise RefusalError(403, "Other sites may not call this server. See --allow-origin.")

    async def _body(self, request: Request) -> bytes:
        limit, length = self._settings.max_body, request.headers.get("content-length", "")
        too_large = RefusalError(413, f"The request is over {limit:,} bytes. Send it in parts.")
        if length.isdecimal() and int(length[:20]) > limit:
            raise too_large
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)

    def _check_token(self, scope: Scope, headers: Headers, body: bytes) -> None:
        token, path = self._settings.token, scope["path"]
        if token is None or path in _PUBLIC_PATHS or path.startswith("/page/"):
            return
        header = headers.get("authorization", "").partition(" ")[2]
        offered = [header.encode("latin-1").decode(errors="replace")]
        if path.startswith("/v2/"):
            offered += [value for key, value in form_fields(scope, body) if key in _TOKEN_FIELDS]
        if not any(secrets.compare_digest(secret.encode(), token.encode()) for secret in offered):
            raise RefusalError(401, "Send the server's token as `Authorization: Bearer TOKEN`.")
