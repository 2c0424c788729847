"""One process owns a run at a time, and a run whose process has died does not read as running."""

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

HEARTBEAT = 5  # seconds between two signs of life
SILENCE = 60  # seconds without one, after which an owner on another machine counts as dead


def status_of(run: Row[Any]) -> str:
    return "interrupted" if run.status == "running" and not _is_alive(run) else str(run.status)


@contextmanager
def owning(database: Database, run: str, seconds: float) -> Iterator[None]:
    me, started = _identity(psutil.Process()), time.monotonic() - seconds
    _await_verdict(database, run)
    with database.writing() as connection:
        if status_of(_row(connection, run)) not in ("failed", "interrupted"):
            raise GecpError(
                f"Another process has run {run}. Wait for it, or stop it and resume again."
            )
        claim = update(runs).where(runs.c.id == run)
        connection.execute(
            claim.values(status="running", owner=me, heartbeat=time.time(), error=None)
        )

    def sign(**values: Any) -> None:
        # A full disk must not hide the error that it has already caused.
        with suppress(GecpError), database.writing() as connection:
            mine = update(runs).where((runs.c.id == run) & (runs.c.owner == me))
            spent = time.monotonic() - started
            connection.execute(mine.values(heartbeat=time.time(), seconds=spent, **values))

    def beat() -> None:
        while not stopped.wait(HEARTBEAT):
            sign()

    stopped = threading.Event()
    threading.Thread(target=beat, daemon=True).start()
    ending: dict[str, str] = {}
    try:
        yield
    except Exception as error:
        ending = {"status": "failed", "error": str(error)}
        raise
    except BaseException:
        ending = {"status": "interrupted"}
        raise
    finally:
        stopped.set()
        sign(owner=None, **ending)


def _row(connection: Connection, run: str) -> Row[Any]:
    return connection.execute(select(runs).where(runs.c.id == run)).one()


def _await_verdict(database: Database, run: str) -> None:
    """A job that restarts on another machine comes sooner than its silence would tell."""
    first = None
    while True:
        with database.reading() as connection:
            row = _row(connection, run)
        is_local = (row.owner or "").rsplit(" ", 2)[0] == socket.gethostname()
        if is_local or status_of(row) != "running" or first not in (None, row.heartbeat):
            return
        if first is None:
            log.info(f"Run {run} was last on another machine. Waiting for a sign of life from it.")
        first = row.heartbeat
        time.sleep(HEARTBEAT / 5)


def _identity(process: psutil.Process) -> str:
    return f"{socket.gethostname()} {process.pid} {process.create_time():.0f}"


def _is_alive(run: Row[Any]) -> bool:
    if run.owner is None:
        return False
    host, pid, created = run.owner.rsplit(" ", 2)
    if host != socket.gethostname():
        return bool(time.time() - run.heartbeat < SILENCE)
    try:
        process = psutil.Process(int(pid))
        # Process ids are reused, so the start time must match too.
        same = abs(process.create_time() - float(created)) < 3
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
