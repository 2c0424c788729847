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
from gecp_registry import notes, tables
from gecp_registry.garbage import size_of
from gecp_registry.ownership import ENDED, status_of
from gecp_registry.queries import require_run
from gecp_registry.rows import Garbage
from gecp_registry.standings import recount
from gecp_registry.tables import aliases, checkpoints, cycles, evaluations, runs


def delete_run(connection: Connection, name: str) -> Garbage:
    """Nothing is deleted while an alias, another run or a process needs one of its checkpoints."""
    run = require_run(connection, name)
    if status_of(run) == "running":
        raise GecpError(f"Run {run.id} is running. Stop it first.")
    made = connection.execute(select(checkpoints).filter_by(run=run.id)).all()
    _require_unneeded(connection, run.id, made)
    folder = home_folder() / "runs" / run.id
    manifests, size = list(folder.rglob(MANIFEST)), size_of(folder)
    # The files are deleted before anything is written, since the disk may be full.
    with ExitStack() as locks:
        for file in manifests:  # Windows has no such locks, but deletes no file that is open.
            if not locks.enter_context(try_lock_exclusive(file)) and sys.platform != "win32":
                raise GecpError(
                    f"A process, such as a server, has {file.parent} open. Stop it first."
                )
        for file in manifests:
            file.unlink()
    if folder.is_dir():
        shutil.rmtree(folder)
    _delete_records(connection, run.id, frozenset(row.id for row in made))
    return Garbage(run.id, folder, size, "its run was deleted")


def _require_unneeded(connection: Connection, run: str, made: Sequence[Row[Any]]) -> None:
    names = {name for row in made for name in (row.id, str(home_folder() / row.path))}
    if alias := connection.execute(select(aliases).where(aliases.c.checkpoint.in_(names))).first():
        raise GecpError(
            f"The alias {alias.name} names {alias.checkpoint}. Move it, or remove it: "
            f"gecp registry alias {alias.name} --lang {alias.lang} --remove"
        )
    for other in connection.execute(select(runs).where(runs.c.id != run)):
        is_open = other.status not in ENDED
        needed = other.settings.get("from") if is_open else (other.result or {}).get("checkpoint")
        if needed in names:
            how = "goes on from" if is_open else "has returned"
            raise GecpError(f"Run {other.id} {how} {needed}. Delete that run first.")


def _delete_records(connection: Connection, run: str, made: frozenset[str]) -> None:
    scored = evaluations.c.checkpoint.in_(made)
    for benchmark in set(connection.scalars(select(evaluations.c.benchmark).where(scored))):
        recount(connection, benchmark, without=made)
    connection.execute(delete(evaluations).where(scored))
    for table in (cycles, tables.stages):
        connection.execute(delete(table).filter_by(run=run))
    connection.execute(delete(runs).filter_by(id=run))
    # A checkpoint that another one descends from stays as a name in its lineage.
    others = select(checkpoints.c.parent).where(checkpoints.c.id.not_in(made))
    named = others.union(select(tables.other_parents.c.parent), select(cycles.c.checkpoint))
    unused = made - set(connection.scalars(named))
    connection.execute(delete(tables.trained_on).where(tables.trained_on.c.checkpoint.in_(unused)))
    connection.execute(delete(checkpoints).where(checkpoints.c.id.in_(unused)))
    notes.forget(connection, {run, *unused})
    kept = update(checkpoints).where(checkpoints.c.id.in_(made - unused))
    connection.execute(kept.values(removed=time.time()))
