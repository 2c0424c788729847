"""Deletes a run: its folder, its checkpoints and their scores."""

import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from gecp import GecpError
from gecp.plugin import home_folder
from gecp.plugin.runs import MANIFEST, try_lock_exclusive
from gecp_registry import tables
from gecp_registry.database import Database
from gecp_registry.garbage import size_of
from gecp_registry.ownership import status_of
from gecp_registry.queries import find_run
from gecp_registry.rows import Garbage
from gecp_registry.standings import recount
from gecp_registry.tables import aliases, checkpoints, cycles, evaluations, runs


def delete_run(database: Database, name: str) -> Garbage:
    """Nothing is deleted while an alias, another run or a process needs one of its checkpoints."""
    with database.writing() as connection, ExitStack() as locks:
        if (run := find_run(connection, name)) is None:
            raise GecpError(f"No run is called {name!r}. `gecp registry runs` lists them.")
        if status_of(run) == "running":
            raise GecpError(f"Run {run.id} is running. Stop it first.")
        own = connection.execute(select(checkpoints).filter_by(run=run.id)).all()
        _require_unneeded(connection, run.id, own)
        folder = home_folder() / "runs" / run.id
        manifests = list(folder.rglob(MANIFEST))
        for file in manifests:  # Windows has no such locks, but deletes no file that is open.
            if not locks.enter_context(try_lock_exclusive(file)) and sys.platform != "win32":
                raise GecpError(
                    f"A process, such as a server, has {file.parent} open. Stop it first."
                )
        size = size_of(folder)
        if folder.is_dir():  # The files go before anything is written, since the disk may be full.
            for file in manifests:
                file.unlink()
            locks.close()
            shutil.rmtree(folder)
        _forget(connection, run.id, frozenset(row.id for row in own))
    return Garbage(run.id, folder, size, "its run was deleted")


def _require_unneeded(connection: Connection, run: str, own: Sequence[Row[Any]]) -> None:
    names = {name for row in own for name in (row.id, str(home_folder() / row.path))}
    if alias := connection.execute(select(aliases).where(aliases.c.checkpoint.in_(names))).first():
        raise GecpError(
            f"The alias {alias.name} names {alias.checkpoint}. Move it, or remove it: "
            f"gecp registry alias {alias.name} --lang {alias.lang} --remove"
        )
    for other in connection.execute(select(runs).where(runs.c.id != run)):
        is_open = other.status not in ("finished", "abandoned")
        needed = other.settings.get("from") if is_open else (other.result or {}).get("checkpoint")
        if needed in names:
            how = "goes on from" if is_open else "has returned"
            raise GecpError(f"Run {other.id} {how} {needed}. Delete that run first.")


def _forget(connection: Connection, run: str, own: frozenset[str]) -> None:
    scored = evaluations.c.checkpoint.in_(own)
    for benchmark in set(connection.scalars(select(evaluations.c.benchmark).where(scored))):
        recount(connection, benchmark, without=own)
    connection.execute(delete(evaluations).where(scored))
    for table in (cycles, tables.stages):
        connection.execute(delete(table).filter_by(run=run))
    connection.execute(delete(runs).filter_by(id=run))
    # A checkpoint that another one descends from stays as a name in its lineage.
    others = select(checkpoints.c.parent).where(checkpoints.c.id.not_in(own))
    named = own & {*connection.scalars(others), *connection.scalars(select(cycles.c.checkpoint))}
    gone = own - named
    connection.execute(delete(tables.trained_on).where(tables.trained_on.c.checkpoint.in_(gone)))
    connection.execute(delete(checkpoints).where(checkpoints.c.id.in_(gone)))
    kept = update(checkpoints).where(checkpoints.c.id.in_(named))
    connection.execute(kept.values(removed=time.time()))
