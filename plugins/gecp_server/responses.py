"""JSON responses, and the refusal of a request."""

import json
from typing import Any

from starlette.responses import JSONResponse, PlainTextResponse, Response

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class AsciiJsonResponse(JSONResponse):
    """Escapes everything outside ASCII, so that even a lone surrogate can be sent."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":"), default=str).encode("ascii")


class RefusalError(Exception):
    """Refuses a request with an HTTP status and a message."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def error_response(path: str, status: int, message: str) -> Response:
    """Return an error as JSON, or as plain text on LanguageTool's routes."""
    if path.startswith("/v2/"):
        text = f"Error: {message}".encode(errors="replace")
        return PlainTextResponse(text, status, _HEADERS.get(status))
    return AsciiJsonResponse({"error": message}, status, _HEADERS.get(status))
