"""The SQL registry of runs, checkpoints and scores. `Registry` is its public API."""

from typing import TYPE_CHECKING, Any

from gecp.plugin import Spec, hookimpl

if TYPE_CHECKING:
    from gecp_registry.api import Registry

__all__ = ["Registry"]


def __getattr__(name: str) -> Any:
    # Every command imports this module for its hooks, and many need no SQLAlchemy.
    if name == "Registry":
        from gecp_registry.api import Registry

        return Registry
    raise AttributeError(name)


@hookimpl
def gecp_stores() -> list[Spec]:
    return [Spec("sql", "gecp_registry.api:Store", "The registry, in SQLite or PostgreSQL")]


@hookimpl
def gecp_commands() -> list[Spec]:
    return [Spec("registry", "gecp_registry.cli:app", "Find runs, checkpoints and their scores.")]
