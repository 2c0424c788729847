"""A client for an OpenAI-compatible chat endpoint. The key is never logged or stored."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from time import sleep
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from gecp import GecpError
from gecp_llm.options import Chat, LlmOptions

KEY = "GECP_LLM_KEY"
MAX_ANSWER = 1_000_000  # bytes
MAX_WAIT = 120.0  # seconds between two tries
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PASSING = (408, 409, 429, 500, 502, 503, 504, 529)


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would take the key and the text to a host that the user did not name."""

    def redirect_request(self, *_: Any) -> None:
        return None


class _Passing(Exception):
    """A failure that another try may not meet."""

    def __init__(self, problem: str, wait: str = "") -> None:
        super().__init__(problem)
        self.wait = float(wait) if wait.replace(".", "", 1).isdigit() else None


class Endpoint:
    def __init__(self, options: LlmOptions) -> None:
        self._options, self._key = options, os.environ.get(KEY, "").strip()
        self._url = f"{str(options.endpoint).rstrip('/')}/chat/completions"
        address = urlsplit(self._url)
        is_local = address.hostname in _LOOPBACK
        if not (self._key.isascii() and self._key.isprintable()):
            raise GecpError(f"{KEY} holds a character that no key has. Set it again.")
        if self._key and address.scheme != "https" and not is_local:
            raise GecpError(f"{KEY} would travel in the clear to {address.hostname}. Use https.")
        self._opener = build_opener(_NoRedirects, *[ProxyHandler({})] * is_local)

    def __call__(self, chats: Sequence[Chat]) -> list[str | None]:
        """Each answer, or None if it was cut off."""
        with ThreadPoolExecutor(self._options.concurrency) as pool:
            return list(pool.map(self._ask, chats))

    def _ask(self, chat: Chat) -> str | None:
        tries = 0
        while True:
            try:
                return self._post(chat)
            except _Passing as failure:
                if (tries := tries + 1) > self._options.retries:
                    raise GecpError(
                        f"{self._url} failed {tries} time(s): {failure}. Check the endpoint, or "
                        "raise timeout or retries, or lower concurrency."
                    ) from None
                sleep(min(2.0 ** (tries - 1) if failure.wait is None else failure.wait, MAX_WAIT))

    def _post(self, chat: Chat) -> str | None:
        body = {"model": self._options.name, "messages": chat, "temperature": 0}
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        request = Request(self._url, json.dumps(body).encode(), headers)
        try:
            with self._opener.open(request, timeout=self._options.timeout) as response:
                data = response.read(MAX_ANSWER)
        except HTTPError as error:
            # Its body is not shown, since servers quote the key there.
            error.close()
            if error.code in _PASSING:
                raise _Passing(f"HTTP {error.code}", error.headers.get("Retry-After", "")) from None
            advice = (
                f"Set {KEY} to its key."
                if error.code in (401, 403)
                else "Check llm.endpoint and llm.name."
            )
            raise GecpError(f"{self._url} answered HTTP {error.code}. {advice}") from None
        except (OSError, HTTPException) as error:
            raise _Passing(type(getattr(error, "reason", error)).__name__) from None
        try:
            choice = json.loads(data)["choices"][0]
            text = choice["message"]["content"] or ""
            return None if choice.get("finish_reason") == "length" else text.strip()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _Passing("its answer is no chat completion") from None
