"""The registry queries that the server uses. A plugin cannot import `gecp_registry`'s types."""

from collections.abc import Sequence
from typing import Any, Protocol

from gecp.plugin.runs import Json, open_store

Rows = Sequence[Any]
"""Each row is a dataclass whose fields are the JSON keys of the matching `gecp registry` list."""


class RegistryQueries(Protocol):
    """The registry queries that the server uses. A plugin cannot import `gecp_registry`'s types."""

    def aliases(self, lang: str | None = None) -> Rows: ...
    def benchmarks(self) -> Rows: ...
    def checkpoints(self, *, removed: bool = False) -> Rows: ...
    def languages(self) -> list[str]: ...
    def leaderboard(self, *, benchmark: int, lang: str) -> Rows: ...
    def lineage(self, ref: str) -> Rows: ...
    def runs(self, *, lang: str) -> Rows: ...
    def show(self, name: str) -> Json: ...


def open_registry() -> RegistryQueries:
    registry: RegistryQueries = open_store().queries()
    return registry
