"""Migrates a registry to the current schema after backing it up, and copies registries."""

import time
from pathlib import Path

from sqlalchemy import Connection, MetaData, func, inspect, select, text

from gecp import GecpError
from gecp.plugin import atomic_write, home_folder, log
from gecp_registry.database import Database, sqlite_url
from gecp_registry.tables import metadata

SCHEMA = "0005"
"""This is the newest migration's revision. Revisions are numbered in order."""
_BATCH = 2000
"""`copy` inserts N rows at a time."""


def open_database(oldest: str = SCHEMA) -> Database:
    """Open the registry, and upgrade it if its schema is older than `oldest`."""
    upgrade(database := Database(), oldest)
    return database


def upgrade(database: Database, oldest: str = SCHEMA) -> Path | None:
    """Migrate a schema that is older than `oldest`, and return the backup if one was made."""
    if database.read(_revision, database) >= oldest:
        return None
    with database.writing() as connection:
        old = _revision(connection, database)  # Another process may have been first.
        backup = _back_up(connection, old) if "" < old < SCHEMA else None
        migrate(connection, SCHEMA)
    if backup:
        log.info(f"Upgraded the registry from schema {old} to {SCHEMA}. Its backup is {backup}.")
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
        ours = [t for t in schema.sorted_tables if t.name in metadata.tables]
        if any(connection.scalar(select(func.count()).select_from(table)) for table in ours):
            raise GecpError(f"{target.name} already holds a registry. Give an empty database.")
        originals = MetaData()
        originals.reflect(source, only=[table.name for table in ours])
        for table in ours:
            for rows in source.execute(select(originals.tables[table.name])).partitions(_BATCH):
                connection.execute(table.insert(), [row._asdict() for row in rows])
                source.execute(select(1))  # PostgreSQL drops a client that stays idle.
                copied += len(rows)
            counter = table.autoincrement_column
            if connection.dialect.name == "postgresql" and counter is not None:
                sequence = func.pg_get_serial_sequence(table.name, counter.name)
                connection.execute(select(func.setval(sequence, func.max(counter))))
    return copied


def _back_up(connection: Connection, revision: str) -> Path:
    """Write a SQLite copy, which the earlier gecp can open or copy into PostgreSQL."""
    file = home_folder() / "backups" / f"registry-{revision}-{time.strftime('%Y%m%d-%H%M%S')}.db"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(file) as draft:
            copy(connection, Database(sqlite_url(draft)), revision)
    except (OSError, GecpError) as error:
        cause = getattr(error, "strerror", None) or getattr(error.__cause__, "orig", error)
        raise GecpError(
            f"The registry needs an upgrade, but its backup {file} cannot be written: "
            f"{cause}. Nothing was changed. Fix that, or free space with "
            "`gecp registry gc`, and try again."
        ) from error
    return file


def _revision(connection: Connection, database: Database) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    revision = str(connection.scalar(text("SELECT version_num FROM alembic_version")) or "")
    if revision and not (len(revision) == len(SCHEMA) and revision.isdecimal()):
        raise GecpError(f"{database.name} belongs to another program. Give gecp its own database.")
    if revision > SCHEMA:
        raise GecpError(
            f"The registry at {database.name} has schema {revision}, and this gecp knows up to "
            f"{SCHEMA}. Upgrade gecp."
        )
    return revision
