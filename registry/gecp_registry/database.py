"""Connects to SQLite or PostgreSQL. On both, writers take turns on one lock."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import NullPool

from gecp import GecpError
from gecp.plugin import home_folder

P = ParamSpec("P")
T = TypeVar("T")

_LOCK_WAIT = 120  # seconds
_CONNECT_WAIT = 10  # seconds
_LOCK = int.from_bytes(b"gecp")
_EXAMPLES = "such as postgresql://user@host/gecp or sqlite:///registry.db"


class Database:
    def __init__(self, url: str | URL | None = None) -> None:
        """Without `url`, use `GECP_DATABASE_URL`, or else the file in the home folder."""
        url = url or os.environ.get("GECP_DATABASE_URL")
        if not url:
            home_folder().mkdir(parents=True, exist_ok=True)
        address = _parsed(url) if url else sqlite_url(home_folder() / "registry.db")
        self.name = address.difference_update_query(["password", "sslpassword"]).render_as_string()
        """The name is the database's URL without any password."""
        try:
            self._engine = create_engine(address, poolclass=NullPool)
        except (ArgumentError, ImportError) as error:
            raise GecpError(
                f"There is no driver for {self.name} ({error}). "
                "For PostgreSQL, install the extra gecp[postgres], or psycopg."
            ) from error
        if self._engine.dialect.name == "sqlite":
            event.listen(self._engine, "connect", _configure_sqlite)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            raise GecpError(
                f"The registry at {self.name} cannot be used: {cause}. "
                "Check that it is there and writable, and that its disk has space."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Open a transaction that holds the registry's write lock."""
        with self.reading() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # The server drops a frozen client that holds the lock before the others time out.
                connection.exec_driver_sql(
                    f"SET LOCAL lock_timeout = '{_LOCK_WAIT}s';"
                    f"SET LOCAL idle_in_transaction_session_timeout = '{_LOCK_WAIT // 2}s';"
                    f"SELECT pg_advisory_xact_lock({_LOCK})"
                )
            yield connection
            connection.commit()

    def read(self, query: Callable[Concatenate[Connection, P], T], *a: P.args, **k: P.kwargs) -> T:
        """Return `query(connection, ...)`."""
        with self.reading() as connection:
            return query(connection, *a, **k)

    def write(self, step: Callable[Concatenate[Connection, P], T], *a: P.args, **k: P.kwargs) -> T:
        """Return `step(connection, ...)`, which runs as one transaction."""
        with self.writing() as connection:
            return step(connection, *a, **k)


def sqlite_url(file: os.PathLike[str]) -> URL:
    return URL.create("sqlite", database=os.fspath(file))


def insert_once(connection: Connection, table: Table, /, **values: Any) -> None:
    """Insert a row unless it is there already."""
    dialect = import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
    connection.execute(dialect.insert(table).values(**values).on_conflict_do_nothing())


def _parsed(url: str | URL) -> URL:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):  # The message may quote a password.
        raise GecpError(f"The database's URL cannot be read. Give one {_EXAMPLES}.") from None
    if address.drivername in ("postgres", "postgresql"):
        address = address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() == "postgresql":
        return address.set(query={"connect_timeout": str(_CONNECT_WAIT), **address.query})
    if address.get_backend_name() != "sqlite" or address.database in (None, "", ":memory:"):
        raise GecpError(f"The registry needs PostgreSQL or a SQLite file. Give a URL {_EXAMPLES}.")
    return address


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `writing` begins transactions itself.
    connection.execute(f"PRAGMA busy_timeout = {1000 * _LOCK_WAIT}")
    connection.execute("PRAGMA foreign_keys = ON")
