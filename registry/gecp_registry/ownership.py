"""Lets one process own a run at a time. Heartbeats show whether the owner is still alive."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from sqlalchemy import Connection, Row, select, update

from gecp import GecpError
from gecp.plugin import log
from gecp_registry.database import Database
from gecp_registry.tables import runs

HEARTBEAT_SECONDS = 5
TIMEOUT_SECONDS = 60
"""An owner on another machine counts as dead after N seconds without a heartbeat."""
RESUMABLE = "failed", "interrupted"
ENDED = "finished", "abandoned"


def status_of(run: Row[Any]) -> str:
    return "interrupted" if run.status == "running" and not _is_alive(run) else str(run.status)


@contextmanager
def claim_run(database: Database, run: str, seconds: float) -> Iterator[None]:
    """Own a run that has spent `seconds` so far, and record how the block ends."""
    owner, started = _identity(psutil.Process()), time.monotonic() - seconds
    _wait_for_remote_owner(database, run)
    with database.writing() as connection:
        if status_of(_row(connection, run)) not in RESUMABLE:
            raise GecpError(f"Another process has run {run}. Wait for it, or stop it and resume.")
        claim = update(runs).filter_by(id=run).values(status="running", owner=owner, error=None)
        connection.execute(claim.values(heartbeat=time.time()))

    def heartbeat(**values: Any) -> None:
        # A full disk must not hide the error that it has already caused.
        with suppress(GecpError), database.writing() as connection:
            owned = update(runs).filter_by(id=run, owner=owner)
            spent = time.monotonic() - started
            connection.execute(owned.values(heartbeat=time.time(), seconds=spent, **values))

    def keep_beating() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            heartbeat()

    stopped = threading.Event()
    threading.Thread(target=keep_beating, daemon=True).start()
    outcome: dict[str, str] = {}
    try:
        yield
    except Exception as error:
        outcome = {"status": "failed", "error": str(error)}
        raise
    except BaseException:
        outcome = {"status": "interrupted"}
        raise
    finally:
        stopped.set()
        heartbeat(owner=None, **outcome)


def _row(connection: Connection, run: str) -> Row[Any]:
    return connection.execute(select(runs).where(runs.c.id == run)).one()


def _wait_for_remote_owner(database: Database, run: str) -> None:
    """Wait until an owner on another machine sends a heartbeat or times out. A job that restarts on
    a new machine comes back sooner than the time-out."""
    first = None
    while True:
        row = database.read(_row, run)
        is_local = (row.owner or "").rsplit(" ", 2)[0] == socket.gethostname()
        if is_local or status_of(row) != "running" or first not in (None, row.heartbeat):
            return
        if first is None:
            log.info(f"Run {run} was last on another machine. Waiting for its heartbeat.")
        first = row.heartbeat
        time.sleep(HEARTBEAT_SECONDS / 5)


def _identity(process: psutil.Process) -> str:
    return f"{socket.gethostname()} {process.pid} {process.create_time():.0f}"


def _is_alive(run: Row[Any]) -> bool:
    if run.owner is None:
        return False
    host, pid, created = run.owner.rsplit(" ", 2)
    if host != socket.gethostname():
        return bool(time.time() - run.heartbeat < TIMEOUT_SECONDS)
    try:
        process = psutil.Process(int(pid))
        # Process ids are reused, so the start time must match too.
        same = abs(process.create_time() - float(created)) < 3
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
