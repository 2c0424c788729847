"""Keeps each benchmark's leader as scores come and go, so that `best` reads only a few rows.

One benchmark decides `best` in each language: its first, until a run's result beats the reigning
best on that run's dev set, which is then promoted.
"""

from typing import Any

from sqlalchemy import Connection, Row, delete, func, select, update

from gecp_registry.database import insert_once
from gecp_registry.tables import checkpoints, evaluations, standings


def stand(connection: Connection, evaluation: Row[Any]) -> None:
    """Enter a new score."""
    own = select(checkpoints.c.lang, checkpoints.c.model).filter_by(id=evaluation.checkpoint)
    key = {"benchmark": evaluation.benchmark, **connection.execute(own).one()._asdict()}
    in_language = select(func.max(standings.c.promoted)).filter_by(lang=key["lang"])
    promoted = connection.scalar(in_language.filter_by(benchmark=evaluation.benchmark)) or 0
    promoted = promoted if connection.scalar(in_language) else 1
    first = {"leader": evaluation.id, "last_dev": 0, "last": 0, "promoted": promoted}
    insert_once(connection, standings, **key, **first)
    this = [standings.c[name] == value for name, value in key.items()]
    leading = select(evaluations.c.value).select_from(standings.join(evaluations)).where(*this)
    changes = {"last": evaluation.id}
    if evaluation.value > connection.execute(leading).scalar_one():
        changes["leader"] = evaluation.id
    if evaluation.role == "dev":
        changes["last_dev"] = evaluation.id
    connection.execute(update(standings).where(*this).values(changes))


def promote(connection: Connection, benchmark: int, lang: str) -> None:
    """Let this benchmark decide `best` from now on."""
    latest = connection.scalar(select(func.max(standings.c.promoted)).filter_by(lang=lang)) or 0
    own = update(standings).filter_by(benchmark=benchmark, lang=lang)
    connection.execute(own.values(promoted=latest + 1))


def recount(connection: Connection, benchmark: int, without: frozenset[str] = frozenset()) -> None:
    """Find a benchmark's leaders anew, as if the checkpoints `without` had no scores."""
    for row in connection.execute(select(standings).filter_by(benchmark=benchmark)).all():
        key = {"benchmark": benchmark, "lang": row.lang, "model": row.model}
        scores = select(evaluations).filter_by(benchmark=benchmark).join(checkpoints)
        scores = scores.filter_by(lang=row.lang, model=row.model).order_by(evaluations.c.id)
        rest = scores.where(evaluations.c.role != "reverse", checkpoints.c.id.not_in(without))
        if not (found := connection.execute(rest).all()):
            connection.execute(delete(standings).filter_by(**key))
            continue
        values = {
            "leader": max(found, key=lambda score: score.value).id,
            "last_dev": max(score.id * (score.role == "dev") for score in found),
            "last": found[-1].id,
        }
        connection.execute(update(standings).filter_by(**key).values(values))
