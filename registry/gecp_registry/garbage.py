"""Frees disk space. Only folders are removed: all runs, scores and lineages stay in the
registry."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, inspect, select, update

from gecp.plugin import home_folder, log
from gecp.plugin.runs import MANIFEST, try_lock_exclusive
from gecp_registry.database import Database
from gecp_registry.ownership import ENDED, RESUMABLE, status_of
from gecp_registry.queries import stages_of
from gecp_registry.rows import Garbage
from gecp_registry.tables import aliases, checkpoints, evaluations, other_parents, runs, standings

OLDEST_SCHEMA = "0002"
"""`collect` works from this schema on, so a full disk needs no room for an upgrade's backup."""
_STARTING_SECONDS = 60
"""A new run may still be unclaimed for N seconds, and must not be taken for a stopped one."""


def collect(database: Database, dry_run: bool, beaten: bool, unfinished: bool) -> list[Garbage]:
    """Remove the folders that nothing needs, as `Registry.gc` describes. Files are removed before
    anything is written, since the disk may be full."""
    with database.writing() as connection:
        all_runs = connection.execute(select(runs)).all()
        abandoned = {run.id for run in all_runs if unfinished and _is_stopped(run)}
        ended = [r for r in all_runs if r.status in ENDED or r.id in abandoned]
        kept = _needed(connection, all_runs, {run.id for run in ended}, beaten)
        leftovers = [folder for run in ended for folder in _leftovers(connection, run)]
        for garbage in () if dry_run else leftovers:
            shutil.rmtree(garbage.path)
        rows = connection.execute(select(checkpoints).order_by(checkpoints.c.created)).all()
        emptied: list[Garbage] = []
        for row in (row for row in rows if row.id not in kept):
            emptied += filter(None, [_empty_folder(row, dry_run)])
            connection.execute(select(1))  # PostgreSQL drops a client that stays idle.
        if not dry_run:
            removed = update(checkpoints).where(checkpoints.c.id.in_([g.name for g in emptied]))
            connection.execute(removed.values(removed=time.time()))
            stopped = update(runs).where(runs.c.id.in_(abandoned))
            connection.execute(stopped.values(status="abandoned"))
    # Until the transaction commits, an empty folder shows the next `gc` what is left to do.
    for garbage in () if dry_run else emptied:
        garbage.path.rmdir()
    return leftovers + emptied


def _is_stopped(run: Row[Any]) -> bool:
    """Tell whether a run of this home folder has stopped. A colleague's run is never abandoned."""
    is_starting = run.heartbeat is None and time.time() - run.created < _STARTING_SECONDS
    is_local = (home_folder() / "runs" / run.id).is_dir()
    return is_local and not is_starting and status_of(run) in RESUMABLE


def _needed(
    connection: Connection, all_runs: Sequence[Row[Any]], ended: set[str], beaten: bool
) -> set[str]:
    """Return the ids of the checkpoints to keep."""
    leaders = select(evaluations.c.checkpoint).select_from(standings.join(evaluations))
    kept = {*connection.scalars(leaders), *connection.scalars(select(aliases.c.checkpoint))}
    known = {run.id for run in all_runs}
    starts = {run.settings.get("from") for run in all_runs if run.id not in ended}
    for row in connection.execute(select(checkpoints)):
        is_resumable = row.run in known and row.run not in ended
        is_start = bool({row.id, str(home_folder() / row.path)} & starts)
        # An imported checkpoint, or one from another registry, counts as a run's result.
        if is_resumable or is_start or (row.run not in known and not beaten):
            kept.add(row.id)
    if not beaten:
        kept |= {run.result["checkpoint"] for run in all_runs if run.result}
    if inspect(connection).has_table(other_parents.name):  # An older schema lacks it.
        parents = select(checkpoints.c.id, checkpoints.c.parent, other_parents.c.parent)
        newest_first = parents.join(other_parents).order_by(checkpoints.c.created.desc())
        for made, *members in connection.execute(newest_first):
            kept.update(members if made in kept else ())
    return kept


def _empty_folder(row: Row[Any], dry_run: bool) -> Garbage | None:
    folder, manifest = home_folder() / row.path, home_folder() / row.path / MANIFEST
    managed = home_folder() / "runs", home_folder() / "imports"
    is_managed = any(map(folder.resolve().is_relative_to, managed))
    if not (is_managed and folder.is_dir()) or folder.is_symlink():
        return None
    with try_lock_exclusive(manifest) if manifest.is_file() else nullcontext(True) as is_free:
        if not is_free:
            log.info(f"Keeping {row.id}, which a process may have open.")
            return None
        size = size_of(folder)
        if not dry_run:
            manifest.unlink(missing_ok=True)  # Without it, a half-removed folder cannot be opened.
            for entry in folder.iterdir():
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return Garbage(row.id, folder, size, "no best, alias or unfinished run needs it")


def _leftovers(connection: Connection, run: Row[Any]) -> Iterator[Garbage]:
    """Yield the folders of an ended run that only resuming it would read."""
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
    """Return the bytes that removing a folder frees. A file with a hard link elsewhere stays."""
    files = [file.stat() for file in folder.rglob("*") if file.is_file()]
    links = Counter(file.st_ino for file in files)
    return sum({f.st_ino: f.st_size for f in files if links[f.st_ino] >= f.st_nlink}.values())
