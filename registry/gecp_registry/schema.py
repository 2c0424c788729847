"""Brings a registry's schema up to date, after a backup, and copies registries."""

import time
from pathlib import Path

from sqlalchemy import Connection, MetaData, func, inspect, select, text

from gecp import GecpError
from gecp.plugin import atomic_write, home_folder, log
from gecp_registry.database import Database, sqlite_url
from gecp_registry.tables import metadata

SCHEMA = "0003"
"""The newest migration. Revisions are numbered in order."""
_ROWS = 2000  # are copied at a time


def open_database(url: str | None = None, oldest: str = SCHEMA) -> Database:
    """A schema from `oldest` on is left as it is."""
    database = Database(url)
    with database.reading() as connection:
        is_usable = _revision(connection, database) >= oldest
    if not is_usable:
        upgrade(database)
    return database


def upgrade(database: Database) -> Path | None:
    """Return the backup, if there was an older schema."""
    with database.reading() as connection:
        if _revision(connection, database) == SCHEMA:
            return None
    with database.writing() as connection:
        found = _revision(connection, database)  # Another process may have been first.
        backup = _back_up(connection, found) if "" < found < SCHEMA else None
        migrate(connection, SCHEMA)
    if backup:
        log.info(f"Upgraded the registry from schema {found} to {SCHEMA}. Its backup is {backup}.")
    return backup


def migrate(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    location = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", location.replace("%", "%%"))
    command.upgrade(config, revision)


def copy(source: Connection, target: Database, revision: str) -> int:
    """Copy a registry of that schema into an empty database, and return the number of rows."""
    with target.writing() as connection:
        if _revision(connection, target) > revision:
            raise GecpError(f"{target.name} already has a newer registry. Give an empty database.")
        migrate(connection, revision)
        schema, copied = MetaData(), 0
        schema.reflect(connection)
        # Other programs may keep tables in the same database.
        own = [t for t in schema.sorted_tables if t.name in metadata.tables]
        if any(connection.scalar(select(func.count()).select_from(table)) for table in own):
            raise GecpError(f"{target.name} already holds a registry. Give an empty database.")
        theirs = MetaData()
        theirs.reflect(source, only=[table.name for table in own])
        for table in own:
            for rows in source.execute(select(theirs.tables[table.name])).partitions(_ROWS):
                connection.execute(table.insert(), [row._asdict() for row in rows])
                source.execute(select(1))  # or its server would take it for frozen
                copied += len(rows)
            counter = table.autoincrement_column
            if connection.dialect.name == "postgresql" and counter is not None:
                sequence = func.pg_get_serial_sequence(table.name, counter.name)
                connection.execute(select(func.setval(sequence, func.max(counter))))
    return copied


def _back_up(connection: Connection, revision: str) -> Path:
    """As a SQLite registry, which the earlier gecp can open or copy into PostgreSQL."""
    file = home_folder() / "backups" / f"registry-{revision}-{time.strftime('%Y%m%d-%H%M%S')}.db"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(file) as draft:
            copy(connection, Database(sqlite_url(draft)), revision)
    except (OSError, GecpError) as error:
        cause = getattr(error, "strerror", None) or getattr(error.__cause__, "orig", error)
        raise GecpError(
            f"The registry needs an upgrade, but its backup {file} cannot be written: "
            f"{cause}. Nothing was changed. Mend that, or free space with "
            "`gecp registry gc`, and try again."
        ) from error
    return file


def _has(connection: Connection, table: str) -> bool:
    return inspect(connection).has_table(table)


def _revision(connection: Connection, database: Database) -> str:
    if not _has(connection, "alembic_version"):
        return ""
    found = str(connection.scalar(text("SELECT version_num FROM alembic_version")) or "")
    if found and not (len(found) == len(SCHEMA) and found.isdecimal()):
        raise GecpError(f"{database.name} belongs to another program. Give gecp its own database.")
    if found > SCHEMA:
        raise GecpError(
            f"The registry at {database.name} has schema {found}, and this gecp knows up to "
            f"{SCHEMA}. Upgrade gecp."
        )
    return found
