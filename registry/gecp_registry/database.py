"""Connects to the registry, and brings its schema up to date."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Table, create_engine, event, inspect, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import NullPool

from gecp.errors import GecpError
from gecp.home import home

SCHEMA = "0001"
"""The newest migration. Revisions are numbered in order."""
_LOCK_WAIT = 60  # seconds


class Database:
    def __init__(self) -> None:
        url = os.environ.get("GECP_DATABASE_URL")
        if not url:
            home().mkdir(parents=True, exist_ok=True)
        try:
            self._engine = create_engine(
                url or URL.create("sqlite", database=str(home() / "registry.db")),
                poolclass=NullPool,
            )
        except (ArgumentError, ImportError, ValueError) as error:
            raise GecpError(
                f"GECP_DATABASE_URL cannot be used ({error}). Give a SQLAlchemy URL such as "
                "sqlite:///registry.db, and install its driver."
            ) from error
        if self._engine.dialect.name == "sqlite":
            event.listen(self._engine, "connect", _configure_sqlite)
        with self.reading() as connection:
            current = _revision(connection) == SCHEMA
        if not current:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise GecpError(
                f"The registry at {self._engine.url} cannot be used: {error.orig}. "
                "Check that it is there and writable, and that its disk has space."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction. On SQLite it takes the write lock first, so writers queue."""
        with self.reading() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        with self.writing() as connection:
            if (found := _revision(connection)) > SCHEMA:
                raise GecpError(
                    f"The registry at {self._engine.url} has schema {found}, and this gecp knows "
                    f"up to {SCHEMA}. Upgrade gecp."
                )
            config = Config(attributes={"connection": connection})
            location = str(Path(__file__).parent / "migrations")
            config.set_main_option("script_location", location.replace("%", "%%"))
            command.upgrade(config, "head")


def insert_once(connection: Connection, table: Table, **values: Any) -> None:
    """Insert a row unless it is there already, even if another process is adding it now."""
    dialect = import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
    connection.execute(dialect.insert(table).values(**values).on_conflict_do_nothing())


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `writing` begins transactions itself
    connection.execute(f"PRAGMA busy_timeout = {1000 * _LOCK_WAIT}")
    connection.execute("PRAGMA foreign_keys = ON")


def _revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")) or "")
