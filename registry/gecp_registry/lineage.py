"""Finds the ancestors and the descendants of a checkpoint."""

from collections import deque
from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, select

from gecp_registry.rows import Relative
from gecp_registry.tables import checkpoints, other_parents, runs


def lineage(connection: Connection, checkpoint: str) -> list[Relative]:
    """Return the ancestors, oldest first, the checkpoint, and each descendant after a parent."""
    seen: dict[str, Relative] = {}  # Edited manifests could form a loop, which this ends.
    waiting = deque([(0, checkpoint)])
    while waiting:
        generation, name = waiting.popleft()
        if name not in seen:
            unknown = Relative(generation, name, None, None, None, "unknown")
            seen[name] = next(_relatives(connection, generation, checkpoints.c.id == name), unknown)
            parents = filter(None, (seen[name].parent, *seen[name].other_parents))
            waiting += ((generation - 1, parent) for parent in parents)
    seen, stack = dict(reversed(seen.items())), [seen[checkpoint]]
    while stack:
        parent = stack.pop()
        seen.setdefault(parent.checkpoint, parent)
        children = _relatives(connection, parent.generation + 1, _is_child(parent.checkpoint))
        stack += reversed([child for child in children if child.checkpoint not in seen])
    return list(seen.values())


def _is_child(parent: str) -> ColumnElement[bool]:
    first = select(checkpoints.c.id).filter_by(parent=parent)
    others = select(other_parents.c.checkpoint).filter_by(parent=parent)
    return checkpoints.c.id.in_(first.union(others))


def _relatives(
    connection: Connection, generation: int, condition: ColumnElement[bool]
) -> Iterator[Relative]:
    query = select(checkpoints, runs.c.method).outerjoin(runs, runs.c.id == checkpoints.c.run)
    for row in connection.execute(query.where(condition).order_by(checkpoints.c.created)).all():
        further = select(other_parents.c.parent).filter_by(checkpoint=row.id).order_by("position")
        status, others = "removed" if row.removed else "kept", tuple(connection.scalars(further))
        yield Relative(generation, row.id, row.parent, row.run, row.method, status, others)
