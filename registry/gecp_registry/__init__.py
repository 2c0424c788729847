"""The SQL registry of runs, checkpoints and scores."""

from gecp.hooks import Spec, hookimpl


@hookimpl
def gecp_stores() -> list[Spec]:
    return [Spec("sql", "gecp_registry.store:SqlStore", "The registry, in SQLite")]


@hookimpl
def gecp_commands() -> list[Spec]:
    return [Spec("registry", "gecp_registry.cli:app", "Find runs, checkpoints and their scores.")]
