"""Keeps each benchmark's leader up to date, so that `best` reads only a few rows.

One benchmark decides `best` in each language. At first that is the language's first benchmark.
When a run's result beats the current best on the run's dev set, that dev set is promoted.
"""

from typing import Any

from sqlalchemy import Connection, Row, delete, func, select, update

from gecp.plugin.runs import UNRANKED_ROLES
from gecp_registry.database import insert_once
from gecp_registry.tables import checkpoints, evaluations, standings

IS_RANKED = evaluations.c.role.not_in(UNRANKED_ROLES)


def add_evaluation(connection: Connection, evaluation: Row[Any]) -> None:
    """Update the standings with a new score, without reading the earlier scores."""
    group = select(checkpoints.c.lang, checkpoints.c.model).filter_by(id=evaluation.checkpoint)
    key = {"benchmark": evaluation.benchmark, **connection.execute(group).one()._asdict()}
    in_language = select(func.max(standings.c.promoted)).filter_by(lang=key["lang"])
    promoted = connection.scalar(in_language.filter_by(benchmark=evaluation.benchmark)) or 0
    promoted = promoted if connection.scalar(in_language) else 1
    initial = {"leader": evaluation.id, "last_dev": 0, "last": 0, "promoted": promoted}
    insert_once(connection, standings, **key, **initial)
    is_this = [standings.c[name] == value for name, value in key.items()]
    leading = select(evaluations.c.value).select_from(standings.join(evaluations)).where(*is_this)
    changes = {"last": evaluation.id}
    if evaluation.value > connection.execute(leading).scalar_one():
        changes["leader"] = evaluation.id
    if evaluation.role == "dev":
        changes["last_dev"] = evaluation.id
    connection.execute(update(standings).where(*is_this).values(changes))


def promote(connection: Connection, benchmark: int, lang: str) -> None:
    """Let this benchmark decide `best` from now on."""
    latest = connection.scalar(select(func.max(standings.c.promoted)).filter_by(lang=lang)) or 0
    promoted = update(standings).filter_by(benchmark=benchmark, lang=lang)
    connection.execute(promoted.values(promoted=latest + 1))


def recount(connection: Connection, benchmark: int, without: frozenset[str] = frozenset()) -> None:
    """Recompute a benchmark's standings, ignoring the scores of the checkpoints in `without`."""
    for row in connection.execute(select(standings).filter_by(benchmark=benchmark)).all():
        key = {"benchmark": benchmark, "lang": row.lang, "model": row.model}
        scores = select(evaluations).filter_by(benchmark=benchmark).join(checkpoints)
        scores = scores.filter_by(lang=row.lang, model=row.model).order_by(evaluations.c.id)
        query = scores.where(IS_RANKED, checkpoints.c.id.not_in(without))
        if not (remaining := connection.execute(query).all()):
            connection.execute(delete(standings).filter_by(**key))
            continue
        values = {
            "leader": max(remaining, key=lambda score: score.value).id,
            "last_dev": max(score.id * (score.role == "dev") for score in remaining),
            "last": remaining[-1].id,
        }
        connection.execute(update(standings).filter_by(**key).values(values))
