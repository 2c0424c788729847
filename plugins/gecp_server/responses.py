"""Answers that any text fits into, even half a character."""

import json
from typing import Any

from starlette.responses import JSONResponse, PlainTextResponse, Response

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":"), default=str).encode("ascii")


def refusal(path: str, status: int, message: str) -> Response:
    """LanguageTool's errors are plain text."""
    if path.startswith("/v2/"):
        text = f"Error: {message}".encode(errors="replace")
        return PlainTextResponse(text, status, _HEADERS.get(status))
    return Json({"error": message}, status, _HEADERS.get(status))
