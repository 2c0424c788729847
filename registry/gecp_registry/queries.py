"""Lists and describes runs and checkpoints."""

import json
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, select

from gecp.plugin import Cycle, home_folder
from gecp.plugin.runs import Json, flatten_settings, run_id_of_name
from gecp_registry.ownership import status_of
from gecp_registry.rows import CheckpointRow, CorpusRow, Difference, Relative, RunRow, timestamp
from gecp_registry.selection import Conditions, Selection, equal
from gecp_registry.tables import (
    aliases,
    benchmarks,
    checkpoints,
    corpora,
    cycles,
    evaluations,
    runs,
    stages,
    trained_on,
)

_DATA_KEYS = "text", "train", "tune", "dev"


def find_run(connection: Connection, run: str) -> Row[Any] | None:
    """By its id, or else its name."""
    found = (
        connection.execute(select(runs).filter_by(id=key)) for key in (run, run_id_of_name(run))
    )
    return next(filter(None, (result.first() for result in found)), None)


def list_runs(connection: Connection, wanted: Selection) -> list[RunRow]:
    own = {runs.c.lang: wanted.lang, runs.c.model: wanted.model, runs.c.method: wanted.method}
    query = select(runs).where(*equal(own)).order_by(runs.c.created)
    beyond = Selection(trained_on=wanted.trained_on, licence=wanted.licence)
    if made := beyond.of_training(connection) + _scored(connection, wanted):
        query = query.where(runs.c.id.in_(select(checkpoints.c.run).where(*made)))
    return [_run(row) for row in connection.execute(query)]


def list_checkpoints(
    connection: Connection, wanted: Selection, removed: bool
) -> list[CheckpointRow]:
    conditions = wanted.of_checkpoints(connection) + _scored(connection, wanted)
    return _checkpoints(connection, *conditions, *[checkpoints.c.removed.is_(None)] * (not removed))


def list_corpora(connection: Connection) -> list[CorpusRow]:
    rows = connection.execute(select(corpora).order_by(corpora.c.name, corpora.c.fingerprint))
    return [CorpusRow(**row._asdict()) for row in rows]


def stages_of(connection: Connection, run: str) -> dict[str, Json]:
    rows = connection.execute(select(stages).filter_by(run=run).order_by(stages.c.created))
    return {row.name: row.result for row in rows}


def cycles_of(connection: Connection, run: str) -> list[Cycle]:
    rows = connection.execute(select(cycles).filter_by(run=run).order_by(cycles.c.cycle))
    return [Cycle(r.cycle, r.phase, r.failures, r.trained_on, r.value, r.checkpoint) for r in rows]


def describe_run(connection: Connection, row: Row[Any]) -> Json:
    return asdict(_run(row)) | {
        "error": row.error,
        "remark": (row.result or {}).get("remark"),
        "settings": row.settings,
        "stages": stages_of(connection, row.id),
        "cycles": [asdict(cycle) for cycle in cycles_of(connection, row.id)],
    }


def describe_checkpoint(connection: Connection, checkpoint: str) -> Json:
    this = checkpoints.c.id == checkpoint
    learned = select(corpora).join(trained_on).where(trained_on.c.checkpoint == checkpoint)
    scores = select(evaluations, corpora.c.name).filter_by(checkpoint=checkpoint)
    scores = scores.select_from(evaluations.join(benchmarks).join(corpora))
    ancestors = [own.checkpoint for own in lineage(connection, checkpoint) if own.generation < 0]
    return asdict(_checkpoints(connection, this)[0]) | {
        "digest": connection.scalar(select(checkpoints.c.digest).where(this)),
        "lineage": ancestors[::-1],
        "corpora": [corpus._asdict() for corpus in connection.execute(learned)],
        "scores": [
            {"data": score.name, "role": score.role, **score.score, **json.loads(score.decoding)}
            for score in connection.execute(scores.order_by(evaluations.c.id))
        ],
    }


def lineage(connection: Connection, checkpoint: str) -> list[Relative]:
    """Its ancestors from the first, itself, and then its descendants, each after its parent."""
    query = select(checkpoints, runs.c.method).outerjoin(runs, runs.c.id == checkpoints.c.run)

    def relatives(generation: int, condition: ColumnElement[bool]) -> list[Relative]:
        return [
            Relative(
                generation, r.id, r.parent, r.run, r.method, "removed" if r.removed else "kept"
            )
            for r in connection.execute(query.where(condition).order_by(checkpoints.c.created))
        ]

    found: dict[str, Relative] = {}  # which also ends a loop that edited manifests could make
    name: str | None = checkpoint
    while name and name not in found:
        stranger = Relative(-len(found), name, None, None, None, "unknown")
        found[name] = (relatives(-len(found), checkpoints.c.id == name) or [stranger])[0]
        name = found[name].parent
    found, waiting = dict(reversed(found.items())), [found[checkpoint]]
    while waiting:
        own = waiting.pop()
        found[own.checkpoint] = own
        children = relatives(own.generation + 1, checkpoints.c.parent == own.checkpoint)
        waiting += [child for child in reversed(children) if child.checkpoint not in found]
    return list(found.values())


def comparable_settings(run: Row[Any]) -> Json:
    """Flat, and with each corpus as its name and fingerprint, so that its folder does not count."""
    flat = {k: v for k, v in flatten_settings(run.settings).items() if k not in _DATA_KEYS}
    named = [f"{name.partition(':')[2]}@{own}" for name, own in run.fingerprints.items()]
    given = {key: run.settings.get(key) or [] for key in _DATA_KEYS}
    sizes = {key: 1 if isinstance(own, str) else len(own) for key, own in given.items()}
    # The fingerprints are in this order. Starter data has them without being in the settings.
    sizes["text"] += not (sizes["text"] or sizes["train"])
    sizes["dev"] = len(named)
    for key, size in sizes.items():
        flat[key], named = ", ".join(named[:size]) or None, named[size:]
    return flat


def differences(first: Row[Any], second: Row[Any]) -> list[Difference]:
    one, other = comparable_settings(first), comparable_settings(second)
    pairs = (Difference(key, one.get(key), other.get(key)) for key in one | other)
    return [pair for pair in pairs if pair.first != pair.second]


def _scored(connection: Connection, wanted: Selection) -> Conditions:
    own = evaluations.c.checkpoint == checkpoints.c.id, evaluations.c.benchmark == benchmarks.c.id
    conditions = wanted.of_benchmarks(connection)
    return [exists().where(*own, *conditions).correlate(checkpoints)] if conditions else []


def _run(row: Row[Any]) -> RunRow:
    result = row.result or {}
    return RunRow(
        run=row.id,
        name=row.settings.get("name"),
        status=status_of(row),
        lang=row.lang,
        model=row.model,
        method=row.method,
        created=timestamp(row.created),
        seconds=round(row.seconds),
        checkpoint=result.get("checkpoint"),
        value=result.get("dev", {}).get("value"),
    )


def _checkpoints(connection: Connection, *conditions: ColumnElement[bool]) -> list[CheckpointRow]:
    names = defaultdict[str, tuple[str, ...]](tuple)
    for alias in connection.execute(select(aliases).order_by(aliases.c.name)):
        names[alias.checkpoint] += (alias.name,)
    query = select(checkpoints).where(*conditions).order_by(checkpoints.c.created)
    return [
        CheckpointRow(
            r.id,
            home_folder() / r.path,
            r.lang,
            r.model,
            r.run,
            r.parent,
            names[r.id],
            bool(r.removed),
        )
        for r in connection.execute(query)
    ]
