"""Frees disk. Only folders go: every run, score and line of descent stays in the registry."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, select, update

from gecp.plugin import home_folder, log
from gecp.plugin.runs import MANIFEST, try_lock_exclusive
from gecp_registry.database import Database
from gecp_registry.ownership import status_of
from gecp_registry.queries import stages_of
from gecp_registry.rows import Garbage
from gecp_registry.tables import aliases, checkpoints, evaluations, runs, standings

OLDEST_SCHEMA = "0002"
"""`collect` works from this schema on, so a full disk need not first hold an upgrade's backup."""
_STOPPED = "failed", "interrupted"
_STARTING = 60  # seconds, in which a new run may not have been claimed yet


def collect(database: Database, dry_run: bool, beaten: bool, unfinished: bool) -> list[Garbage]:
    """With `beaten`, a run's result goes too if it leads nowhere. With `unfinished`, stopped runs
    are given up. Files go before anything is written, since the disk may be full."""
    with database.writing() as connection:
        all_runs = connection.execute(select(runs)).all()
        given_up = {run.id for run in all_runs if unfinished and _is_stopped(run)}
        ended = [r for r in all_runs if r.status in ("finished", "abandoned") or r.id in given_up]
        kept = _needed(connection, all_runs, {run.id for run in ended}, beaten)
        found = [own for run in ended for own in _leftovers(connection, run)]
        for garbage in () if dry_run else found:
            shutil.rmtree(garbage.path)
        rows = connection.execute(select(checkpoints).order_by(checkpoints.c.created)).all()
        retired: list[Garbage] = []
        for row in (row for row in rows if row.id not in kept):
            retired += filter(None, [_retire(row, dry_run)])
            connection.execute(select(1))  # or PostgreSQL would take this client for frozen
        if not dry_run:
            removed = update(checkpoints).where(checkpoints.c.id.in_([g.name for g in retired]))
            connection.execute(removed.values(removed=time.time()))
            connection.execute(
                update(runs).where(runs.c.id.in_(given_up)).values(status="abandoned")
            )
    # Until the record stands, an empty folder shows the next `gc` what is left to do.
    for garbage in () if dry_run else retired:
        garbage.path.rmdir()
    return found + retired


def _is_stopped(run: Row[Any]) -> bool:
    """In this home folder. A colleague's run is theirs to give up."""
    is_starting = run.heartbeat is None and time.time() - run.created < _STARTING
    return (
        status_of(run) in _STOPPED
        and not is_starting
        and (home_folder() / "runs" / run.id).is_dir()
    )


def _needed(
    connection: Connection, all_runs: Sequence[Row[Any]], ended: set[str], beaten: bool
) -> set[str]:
    leaders = select(evaluations.c.checkpoint).select_from(standings.join(evaluations))
    kept = {*connection.scalars(leaders), *connection.scalars(select(aliases.c.checkpoint))}
    known = {run.id for run in all_runs}
    starts = {run.settings.get("from") for run in all_runs if run.id not in ended}
    for row in connection.execute(select(checkpoints)):
        is_resumable = row.run in known and row.run not in ended
        is_start = bool({row.id, str(home_folder() / row.path)} & starts)
        # An import, or a folder from elsewhere, is to its user what a run's result is.
        if is_resumable or is_start or (row.run not in known and not beaten):
            kept.add(row.id)
    if not beaten:
        kept |= {run.result["checkpoint"] for run in all_runs if run.result}
    return kept


def _retire(row: Row[Any], dry_run: bool) -> Garbage | None:
    folder, manifest = home_folder() / row.path, home_folder() / row.path / MANIFEST
    is_ours = any(
        folder.resolve().is_relative_to(home_folder() / own) for own in ("runs", "imports")
    )
    if not (is_ours and folder.is_dir()) or folder.is_symlink():
        return None
    with try_lock_exclusive(manifest) if manifest.is_file() else nullcontext(True) as is_free:
        if not is_free:
            log.info(f"Keeping {row.id}, which a process may have open.")
            return None
        size = size_of(folder)
        if not dry_run:
            manifest.unlink(missing_ok=True)  # first, so that no half is ever opened
            for entry in folder.iterdir():
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return Garbage(row.id, folder, size, "no best, alias or unfinished run needs it")


def _leftovers(connection: Connection, run: Row[Any]) -> Iterator[Garbage]:
    """What only a resume would read."""
    folder = home_folder() / "runs" / run.id
    if not folder.is_dir():
        return
    stages = stages_of(connection, run.id)
    paths = [folder / name for name, result in stages.items() if result.get("temporary")]
    drafts = [*folder.glob(".*.partial"), *folder.glob("*/.*.partial")]
    for path in (folder / "scratch", *paths, *(d for d in drafts if d.parent.name != "scratch")):
        if path.is_dir():
            name = path.relative_to(folder.parent).as_posix()
            yield Garbage(name, path, size_of(path), "its run has ended")


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
