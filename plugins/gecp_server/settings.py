"""The settings of a server."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any


@dataclass(frozen=True)
class ServerSettings:
    checkpoints: tuple[str, ...] = ()
    """Only these checkpoints are served. If there are none, the registry decides."""
    engine: str = "auto"
    limits: Mapping[str, Any] = field(default_factory=dict)
    """These keywords of `Corrector.limited` apply to every request."""
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()
    """Web pages from these origins may call the server."""
    max_text: int = 50_000
    """A request's text may have this many characters."""
    max_queue: int = 256
    """This many requests may be waiting or in progress."""
    refresh_seconds: float = 2.0

    @property
    def max_body(self) -> int:
        """A character takes up to 12 bytes in JSON or a form, and markup doubles that."""
        return 24 * self.max_text + 100_000


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
