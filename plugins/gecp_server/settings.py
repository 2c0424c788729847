"""How a server is set up, and how it refuses."""

from dataclasses import dataclass, field
from ipaddress import ip_address


@dataclass(frozen=True)
class ServerSettings:
    checkpoints: tuple[str, ...] = ()
    """The only ones to serve. Without any, the registry's."""
    engine: str = "auto"
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()
    """Of the web pages that may call it."""
    max_text: int = 50_000
    """Characters in a request."""
    max_queue: int = 256
    """Requests that wait or are worked on."""
    refresh_seconds: float = 2.0

    @property
    def max_body(self) -> int:
        """A character takes up to 12 bytes in JSON or a form, and markup needs room too."""
        return 24 * self.max_text + 100_000


class RefusalError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
