"""Questions to the registry. The answers are what `gecp registry --json` prints."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, case, func, select

from gecp.errors import GecpError
from gecp.home import home
from gecp.store import Best, Cycle, Json
from gecp_registry.ownership import status_of
from gecp_registry.tables import (
    benchmarks,
    checkpoints,
    corpora,
    cycles,
    evaluations,
    runs,
    stages,
    trained_on,
)

_SCORES = evaluations.join(checkpoints).join(benchmarks).join(corpora)


def best(
    connection: Connection,
    lang: str | None,
    model: str | None,
    fingerprint: str | None,
    metric: str | None,
) -> Best:
    """Rank within one benchmark: of those that fit, the latest dev set, or else the latest."""
    filters = {
        checkpoints.c.lang: lang,
        checkpoints.c.model: model,
        benchmarks.c.corpus: fingerprint,
        benchmarks.c.metric: metric,
    }
    wanted = [column == value for column, value in filters.items() if value]
    wanted.append(evaluations.c.role != "reverse")
    last_as_dev = func.max(case((evaluations.c.role == "dev", evaluations.c.id), else_=0))
    columns = benchmarks.c.id, benchmarks.c.metric, benchmarks.c.signature, corpora.c.name
    fitting = connection.execute(
        select(*columns, checkpoints.c.lang)
        .select_from(_SCORES)
        .where(*wanted)
        .group_by(*columns, checkpoints.c.lang)
        .order_by(last_as_dev.desc(), func.max(evaluations.c.id).desc())
    ).all()
    if not fitting:
        narrowed = model or fingerprint or metric
        raise GecpError(
            f"The registry in {home()} has no scored checkpoint"
            + (f" for {lang!r}" if lang else "")
            + (" that fits. Score one with `gecp evaluate`, or ask for less." if narrowed else "")
            + ("" if narrowed else f". Train one: gecp train --lang {lang or 'en'} --method csa")
        )
    if len(languages := sorted({row.lang for row in fitting})) > 1:
        raise GecpError(f"The registry has checkpoints for {', '.join(languages)}. Add --lang.")
    chosen = fitting[0]
    leader = connection.execute(
        select(checkpoints, evaluations.c.value)
        .select_from(_SCORES)
        .where(*wanted, evaluations.c.benchmark == chosen.id)
        .order_by(evaluations.c.value.desc(), evaluations.c.id)
        .limit(1)
    ).one()
    return Best(
        checkpoint=leader.id,
        path=home() / leader.path,
        run=leader.run,
        model=leader.model,
        value=leader.value,
        metric=chosen.metric,
        data=chosen.name,
        others=tuple(f"{row.name} ({row.signature})" for row in fitting[1:]),
    )


def list_runs(connection: Connection, lang: str | None) -> list[Json]:
    query = select(runs).order_by(runs.c.created)
    return [_run(row) for row in connection.execute(query.filter_by(lang=lang) if lang else query)]


def list_checkpoints(connection: Connection, lang: str | None) -> list[Json]:
    query = select(checkpoints).order_by(checkpoints.c.created)
    rows = connection.execute(query.filter_by(lang=lang) if lang else query)
    return [_checkpoint(row) for row in rows]


def stages_of(connection: Connection, run: str) -> dict[str, Json]:
    rows = connection.execute(select(stages).filter_by(run=run).order_by(stages.c.created))
    return {row.name: row.result for row in rows}


def cycles_of(connection: Connection, run: str) -> list[Cycle]:
    rows = connection.execute(select(cycles).filter_by(run=run).order_by(cycles.c.cycle))
    return [Cycle(r.cycle, r.phase, r.failures, r.trained_on, r.value, r.checkpoint) for r in rows]


def describe_run(connection: Connection, run: str) -> Json | None:
    row = connection.execute(select(runs).filter_by(id=run)).first()
    if row is None:
        return None
    return _run(row) | {
        "error": row.error,
        "remark": (row.result or {}).get("remark"),
        "settings": row.settings,
        "stages": stages_of(connection, run),
        "cycles": [asdict(cycle) for cycle in cycles_of(connection, run)],
    }


def describe_checkpoint(connection: Connection, checkpoint: str) -> Json | None:
    row = connection.execute(select(checkpoints).filter_by(id=checkpoint)).first()
    if row is None:
        return None
    lineage, parent = [], row.parent
    while parent and parent not in lineage:
        lineage.append(parent)
        parent = connection.scalar(select(checkpoints.c.parent).filter_by(id=parent))
    learned = select(corpora).join(trained_on).where(trained_on.c.checkpoint == checkpoint)
    scores = select(evaluations, corpora.c.name).select_from(_SCORES)
    scores = scores.where(checkpoints.c.id == checkpoint).order_by(evaluations.c.id)
    return _checkpoint(row) | {
        "digest": row.digest,
        "lineage": lineage,
        "corpora": [corpus._asdict() for corpus in connection.execute(learned)],
        "scores": [
            {"data": score.name, "role": score.role, **score.score, **json.loads(score.decoding)}
            for score in connection.execute(scores)
        ],
    }


def _run(row: Row[Any]) -> Json:
    result = row.result or {}
    return {
        "run": row.id,
        "status": status_of(row),
        "lang": row.lang,
        "model": row.model,
        "method": row.method,
        "created": datetime.fromtimestamp(row.created, UTC).isoformat(timespec="seconds"),
        "seconds": round(row.seconds),
        "checkpoint": result.get("checkpoint"),
        "value": result.get("dev", {}).get("value"),
    }


def _checkpoint(row: Row[Any]) -> Json:
    known = {key: getattr(row, key) for key in ("lang", "model", "run", "parent")}
    return {"checkpoint": row.id, "path": str(home() / row.path), **known}
