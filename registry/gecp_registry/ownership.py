"""One process owns a run at a time, and a run whose process has died does not read as running."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from sqlalchemy import Row, select, update

from gecp.errors import GecpError
from gecp_registry.database import Database
from gecp_registry.tables import runs

HEARTBEAT = 5  # seconds between two signs of life
SILENCE = 60  # seconds without one, after which an owner on another machine counts as dead


def status_of(run: Row[Any]) -> str:
    return "interrupted" if run.status == "running" and not _is_alive(run) else str(run.status)


@contextmanager
def owning(database: Database, run: str, seconds: float) -> Iterator[None]:
    me, started = _identity(psutil.Process()), time.monotonic() - seconds
    with database.writing() as connection:
        row = connection.execute(select(runs).where(runs.c.id == run)).one()
        unchanged = (runs.c.id == run) & runs.c.heartbeat.is_not_distinct_from(row.heartbeat)
        claim = update(runs).where(unchanged)
        claim = claim.values(status="running", owner=me, heartbeat=time.time(), error=None)
        if status_of(row) in ("running", "finished") or not connection.execute(claim).rowcount:
            raise GecpError(
                f"Another process has run {run}. Wait for it, or stop it and resume again."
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
