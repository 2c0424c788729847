"""The SQL registry of runs, checkpoints and scores.

`Registry` is the public API. It is imported on first use, since every command imports this module
for its hooks, and many commands do not need SQLAlchemy.
"""

from typing import TYPE_CHECKING

import lazy_loader

from gecp.plugin import Spec, hookimpl

if TYPE_CHECKING:
    from gecp_registry.api import Registry

__all__ = ["Registry"]
__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"api": __all__})


@hookimpl
def gecp_stores() -> list[Spec]:
    return [Spec("sql", "gecp_registry.api:Store", "The registry, in SQLite or PostgreSQL")]


@hookimpl
def gecp_commands() -> list[Spec]:
    return [Spec("registry", "gecp_registry.cli:app", "Find runs, checkpoints and their scores.")]
