"""Aliases are movable names, such as `production`, for one checkpoint in each language."""

import re
import time

from sqlalchemy import Connection, delete, insert, select

from gecp import GecpError
from gecp.plugin import Checkpoint
from gecp_registry.rows import Alias, timestamp
from gecp_registry.selection import equal
from gecp_registry.tables import aliases, checkpoints


def list_aliases(connection: Connection, lang: str | None, name: str | None = None) -> list[Alias]:
    query = select(aliases).where(*equal(aliases, lang=lang, name=name))
    rows = connection.execute(query.order_by(aliases.c.name, aliases.c.lang))
    return [Alias(row.name, row.lang, row.checkpoint, timestamp(row.moved)) for row in rows]


def find_alias(connection: Connection, name: str, lang: str | None) -> Alias | None:
    everywhere = list_aliases(connection, None, name) if name else []
    matching = [alias for alias in everywhere if lang in (None, alias.lang)]
    if everywhere and len(matching) != 1:
        advice = f", not {lang}. Set it with `gecp registry alias`." if lang else ". Add --lang."
        languages = ", ".join(alias.lang for alias in everywhere)
        raise GecpError(f"The alias {name!r} is set for {languages}{advice}")
    return matching[0] if matching else None


def set_alias(connection: Connection, name: str, checkpoint: Checkpoint) -> Alias | None:
    """Point the alias at the checkpoint, and return the alias as it was before."""
    is_id = connection.scalar(select(checkpoints.c.id).filter_by(id=name))
    if name == "best" or is_id or not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise GecpError(
            f"{name!r} cannot be an alias. Use up to 64 letters, digits, dots and hyphens, "
            "and neither `best` nor a checkpoint's id."
        )
    key = {"name": name, "lang": checkpoint.manifest.lang}
    before = list_aliases(connection, **key)
    connection.execute(delete(aliases).filter_by(**key))
    connection.execute(insert(aliases).values(**key, checkpoint=checkpoint.id, moved=time.time()))
    return before[0] if before else None


def remove_alias(connection: Connection, name: str, lang: str | None) -> Alias:
    alias = find_alias(connection, name, lang)
    if alias is None:
        raise GecpError(f"No alias is called {name!r}. `gecp registry alias` lists them.")
    connection.execute(delete(aliases).filter_by(name=name, lang=alias.lang))
    return alias
