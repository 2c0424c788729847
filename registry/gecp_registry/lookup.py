"""Finds the checkpoint or the run that a user's name stands for."""

from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select

from gecp import GecpError
from gecp.plugin.runs import locate_checkpoint
from gecp_registry import queries, ranking
from gecp_registry.selection import Selection
from gecp_registry.tables import checkpoints


def checkpoint_id(connection: Connection, ref: str | Path, lang: str | None) -> str:
    """Return the id of a registered checkpoint. Its folder need not be on this machine."""
    name = str(ref)
    if name == "best":
        return ranking.best(connection, Selection(lang)).checkpoint
    if (run := queries.find_run(connection, name)) and run.result:
        return str(run.result["checkpoint"])
    if row := queries.find_checkpoint(connection, name, lang):
        return str(row.id)
    name = locate_checkpoint(ref, lang).id if Path(ref).is_dir() else name
    if not connection.scalar(select(checkpoints.c.id).filter_by(id=name)):
        raise GecpError(
            f"The registry has no run, checkpoint or alias {name!r}. "
            "`gecp registry runs` and `gecp registry checkpoints` list them."
        )
    return name


def subject_id(connection: Connection, name: str | Path, lang: str | None) -> str:
    """Return the id of the run with this id or name, or else of the checkpoint."""
    run = queries.find_run(connection, str(name))
    return str(run.id) if run else checkpoint_id(connection, name, lang)


def run_of(connection: Connection, name: str, lang: str | None) -> Row[Any]:
    """Return the run with this id or name, or else the run that made this checkpoint."""
    if run := queries.find_run(connection, name):
        return run
    maker = select(checkpoints.c.run).filter_by(id=checkpoint_id(connection, name, lang))
    if run := queries.find_run(connection, connection.scalar(maker) or ""):
        return run
    raise GecpError(f"No run in this registry made {name}, so it has no settings. Name a run.")
