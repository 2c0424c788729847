"""A client for an OpenAI-compatible chat endpoint. The key is never logged or stored."""

import json
import os
import ssl
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from httpx_retries import Retry, RetryTransport

from gecp import GecpError
from gecp.plugin import log
from gecp_llm.options import Chat, LlmOptions, RequestOptions

KEY = "GECP_LLM_KEY"
MAX_ANSWER_BYTES = 1_000_000
MAX_ERROR_LENGTH = 400
_CHECK = "Check llm.endpoint and llm.name"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TRANSIENT_STATUSES = (408, 409, 429, 500, 502, 503, 504, 529)


class Endpoint:
    def __init__(self, options: LlmOptions) -> None:
        self._url = f"{str(options.endpoint).rstrip('/')}/chat/completions"
        self._name = str(options.name)
        # Some servers refuse these parameters. For example, reasoning models take no temperature.
        self._optional: dict[str, Any] = {"temperature": 0}
        if "qwen" in self._name.lower():
            self._optional["chat_template_kwargs"] = {"enable_thinking": False}

    def answers(self, chats: Sequence[Chat], options: RequestOptions) -> list[str | None]:
        """Return the answer to each chat, or None for an answer that was cut off."""
        with _client(self._url, options) as client, ThreadPoolExecutor(options.concurrency) as pool:
            return list(pool.map(partial(self._answer, client, options.retries + 1), chats))

    def _answer(self, client: httpx.Client, tries: int, chat: Chat) -> str | None:
        optional = dict(self._optional)
        body = json.dumps({"model": self._name, "messages": chat} | optional)
        try:
            with client.stream("POST", self._url, content=body) as response:
                content = next(response.iter_raw(MAX_ANSWER_BYTES), b"")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            # The OSError behind it tells a refused connection from an untrusted certificate.
            cause = error.__cause__ and error.__cause__.__context__
            raise self._failure(tries, type(cause or error).__name__) from None
        if response.is_success:
            return self._completion(content)

        status, problem = response.status_code, _describe(response.status_code, content)
        if status in (400, 422) and (refused := [name for name in optional if name in problem]):
            for name in refused:
                if self._optional.pop(name, None) is not None:
                    log.warning(f"{self._name} refuses `{name}`, so its own default applies.")
            return self._answer(client, tries, chat)
        if status in _TRANSIENT_STATUSES:
            raise self._failure(tries, problem)
        advice = f"Set {KEY} to its key" if status in (401, 403) else _CHECK
        raise GecpError(f"{self._url} answered {problem}. {advice}.")

    def _completion(self, content: bytes) -> str | None:
        try:
            choice = json.loads(content)["choices"][0]
            text = choice["message"]["content"] or ""
            return None if choice.get("finish_reason") == "length" else text.strip()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise GecpError(
                f"{self._url} answered with no chat completion: {_quote(content)}. {_CHECK}."
            ) from None

    def _failure(self, tries: int, problem: str) -> GecpError:
        return GecpError(
            f"{self._url} failed {tries} time(s): {problem}. Check the endpoint, or raise timeout "
            "or retries, or lower concurrency."
        )


def _describe(status: int, content: bytes) -> str:
    return f"HTTP {status}: {_quote(content)}" if content.strip() else f"HTTP {status}"


def _quote(content: bytes) -> str:
    """Return the start of a server's text on one line. Some servers repeat the key in an error."""
    text = content.decode(errors="replace")
    if key := _key():
        text = text.replace(key, "[the key]").replace(json.dumps(key)[1:-1], "[the key]")
    return "".join(filter(str.isprintable, " ".join(text.split())))[:MAX_ERROR_LENGTH]


def _key() -> str:
    return os.environ.get(KEY, "").strip()


def _client(url: str, options: RequestOptions) -> httpx.Client:
    key, address = _key(), urlsplit(url)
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
        transport = httpx.HTTPTransport(
            verify=ssl.create_default_context(),  # This trusts the system's certificates.
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
        )
    except (ImportError, ValueError, httpx.InvalidURL):  # The message may quote a password.
        raise GecpError(f"{address.scheme}_proxy must be the address of an HTTP proxy.") from None
    retry = Retry(
        options.retries, ["POST"], _TRANSIENT_STATUSES, backoff_factor=0.5, backoff_jitter=0
    )
    return httpx.Client(
        headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}),
        timeout=options.timeout,
        follow_redirects=False,  # A redirect would send the key and the text to another host.
        transport=RetryTransport(transport, retry),
        trust_env=False,
    )
