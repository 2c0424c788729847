"""A client for an OpenAI-compatible chat endpoint. The key is never logged or stored."""

import json
import os
import ssl
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import sleep
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from gecp import GecpError
from gecp_llm.options import Chat, LlmOptions

KEY = "GECP_LLM_KEY"
MAX_ANSWER_BYTES = 1_000_000
MAX_RETRY_SECONDS = 120.0
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TRANSIENT_STATUSES = (408, 409, 429, 500, 502, 503, 504, 529)


class _TransientError(Exception):
    """A failure that may not recur if the request is sent again."""

    def __init__(self, problem: str, retry_after: str = "") -> None:
        super().__init__(problem)
        self.wait = float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else None


def ask_endpoint(options: LlmOptions, chats: Sequence[Chat]) -> list[str | None]:
    """Return the answer to each chat, or None for an answer that was cut off."""
    url = f"{str(options.endpoint).rstrip('/')}/chat/completions"
    with _client(url, options.timeout) as client, ThreadPoolExecutor(options.concurrency) as pool:
        return list(pool.map(partial(_ask, client, url, options), chats))


def _client(url: str, timeout: float) -> httpx.Client:
    key, address = os.environ.get(KEY, "").strip(), urlsplit(url)
    is_local = address.hostname in _LOOPBACK
    if not (key.isascii() and key.isprintable()):
        raise GecpError(f"{KEY} holds a character that no key has. Set it again.")
    if key and address.scheme != "https" and not is_local:
        raise GecpError(f"{KEY} would travel in the clear to {address.hostname}. Use https.")
    # A compressed answer could unpack to more than MAX_ANSWER_BYTES.
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
    # httpx's own look-up of proxies fails on a SOCKS proxy in ALL_PROXY, even if it is unused.
    proxy = None if is_local or proxy_bypass(address.netloc) else getproxies().get(address.scheme)
    try:
        return httpx.Client(
            headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=timeout,
            follow_redirects=False,  # A redirect would send the key and the text to another host.
            verify=ssl.create_default_context(),  # This trusts the system's certificates.
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
            trust_env=False,
        )
    except (ImportError, ValueError, httpx.InvalidURL):  # The message may quote a password.
        raise GecpError(f"{address.scheme}_proxy must be the address of an HTTP proxy.") from None


def _ask(client: httpx.Client, url: str, options: LlmOptions, chat: Chat) -> str | None:
    body, tries = json.dumps({"model": options.name, "messages": chat, "temperature": 0}), 0
    while True:
        try:
            return _post(client, url, body)
        except _TransientError as error:
            if (tries := tries + 1) > options.retries:
                raise GecpError(
                    f"{url} failed {tries} time(s): {error}. Check the endpoint, or "
                    "raise timeout or retries, or lower concurrency."
                ) from None
            sleep(min(2.0 ** (tries - 1) if error.wait is None else error.wait, MAX_RETRY_SECONDS))


def _post(client: httpx.Client, url: str, body: str) -> str | None:
    try:
        with client.stream("POST", url, content=body) as response:
            # The body of an error is never read, since servers quote the key there.
            if (status := response.status_code) in _TRANSIENT_STATUSES:
                raise _TransientError(f"HTTP {status}", response.headers.get("Retry-After", ""))
            if status in (401, 403):
                raise GecpError(f"{url} answered HTTP {status}. Set {KEY} to its key.")
            if not response.is_success:
                raise GecpError(f"{url} answered HTTP {status}. Check llm.endpoint and llm.name.")
            choice = json.loads(next(response.iter_raw(MAX_ANSWER_BYTES), b""))["choices"][0]
        text = choice["message"]["content"] or ""
        return None if choice.get("finish_reason") == "length" else text.strip()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # The OSError behind it tells a refused connection from an untrusted certificate.
        cause = error.__cause__ and error.__cause__.__context__
        raise _TransientError(type(cause or error).__name__) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _TransientError("its answer is no chat completion") from None
