"""The user's notes and tags. Their subject is the id of a run or of a checkpoint."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, insert, select

from gecp import GecpError
from gecp_registry.tables import notes, tags

MAX_NOTE = 10_000  # characters


def note_of(connection: Connection, subject: str) -> str | None:
    note: str | None = connection.scalar(select(notes.c.note).filter_by(subject=subject))
    return note


def set_note(connection: Connection, subject: str, note: str) -> str | None:
    """Replace the note, and return the one before. An empty note removes it."""
    if len(note) > MAX_NOTE:
        raise GecpError(f"The note has {len(note):,} characters. Keep it within {MAX_NOTE:,}.")
    before = note_of(connection, subject)
    connection.execute(delete(notes).filter_by(subject=subject))
    if note:
        connection.execute(insert(notes).values(subject=subject, note=note))
    return before


def tags_by_subject(connection: Connection) -> dict[str, tuple[str, ...]]:
    """Return a mapping in which a subject without tags has an empty tuple."""
    found = defaultdict[str, tuple[str, ...]](tuple)
    for subject, tag in sorted(map(tuple, connection.execute(select(tags)))):
        found[subject] += (tag,)
    return found


def change_tags(
    connection: Connection, subject: str, given: Sequence[str], remove: bool
) -> tuple[str, ...]:
    own = tags_by_subject(connection)[subject]
    for tag in dict.fromkeys(given):
        if remove and tag not in own:
            raise GecpError(f"{subject} has no tag {tag!r}. Its tags: {', '.join(own) or 'none'}.")
        if remove:
            connection.execute(delete(tags).filter_by(subject=subject, tag=tag))
        elif not re.fullmatch(r"\w[\w.:=/-]{0,63}", tag):
            raise GecpError(f"{tag!r} cannot be a tag. Use up to 64 letters, digits and . : = / -")
        elif tag not in own:
            connection.execute(insert(tags).values(subject=subject, tag=tag))
    return tags_by_subject(connection)[subject]


def forget(connection: Connection, subjects: Collection[str]) -> None:
    for table in (notes, tags):
        connection.execute(delete(table).where(table.c.subject.in_(subjects)))
