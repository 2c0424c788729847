"""Lists and describes runs and checkpoints."""

import json
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, select

from gecp import GecpError
from gecp.plugin import Cycle, home_folder
from gecp.plugin.runs import Json, flatten_settings, run_id_of_name
from gecp_registry import tables
from gecp_registry.aliases import find_alias
from gecp_registry.lineage import lineage
from gecp_registry.notes import note_of, tags_by_subject
from gecp_registry.ownership import status_of
from gecp_registry.rows import CheckpointRow, CorpusRow, Difference, RunRow, timestamp
from gecp_registry.selection import Conditions, Selection, equal
from gecp_registry.tables import aliases, benchmarks, checkpoints, corpora, evaluations, runs

_DATA_KEYS = "text", "train", "tune", "dev"


def find_run(connection: Connection, run: str) -> Row[Any] | None:
    """Return the run with this id, or else with this name."""
    by_id = connection.execute(select(runs).filter_by(id=run)).first()
    return by_id or connection.execute(select(runs).filter_by(id=run_id_of_name(run))).first()


def require_run(connection: Connection, run: str) -> Row[Any]:
    if row := find_run(connection, run):
        return row
    raise GecpError(f"No run is called {run!r}. `gecp registry runs` lists them.")


def find_checkpoint(connection: Connection, name: str, lang: str | None) -> Row[Any] | None:
    """Return the checkpoint with this id, or else with this alias."""
    row = connection.execute(select(checkpoints).filter_by(id=name)).first()
    if row is None and (alias := find_alias(connection, name, lang)):
        return connection.execute(select(checkpoints).filter_by(id=alias.checkpoint)).one()
    return row


def list_runs(connection: Connection, selection: Selection) -> list[RunRow]:
    direct = equal(runs, lang=selection.lang, model=selection.model, method=selection.method)
    query = select(runs).where(*direct).order_by(runs.c.created)
    by_data = Selection(trained_on=selection.trained_on, licence=selection.licence)
    if made := by_data.of_training(connection) + _scored(connection, selection):
        query = query.where(runs.c.id.in_(select(checkpoints.c.run).where(*made)))
    if selection.tag:
        query = query.where(runs.c.id.in_(selection.tagged()))
    tags = tags_by_subject(connection)
    return [_run(row, tags[row.id]) for row in connection.execute(query)]


def list_checkpoints(
    connection: Connection, selection: Selection, removed: bool
) -> list[CheckpointRow]:
    conditions = selection.of_checkpoints(connection) + _scored(connection, selection)
    return _checkpoints(connection, *conditions, *[checkpoints.c.removed.is_(None)] * (not removed))


def list_corpora(connection: Connection) -> list[CorpusRow]:
    rows = connection.execute(select(corpora).order_by(corpora.c.name, corpora.c.fingerprint))
    return [CorpusRow(**row._asdict()) for row in rows]


def stages_of(connection: Connection, run: str) -> dict[str, Json]:
    rows = connection.execute(select(tables.stages).filter_by(run=run).order_by("created"))
    return {row.name: row.result for row in rows}


def cycles_of(connection: Connection, run: str) -> list[Cycle]:
    rows = connection.execute(select(tables.cycles).filter_by(run=run).order_by("cycle"))
    return [Cycle(r.cycle, r.phase, r.failures, r.trained_on, r.value, r.checkpoint) for r in rows]


def describe_run(connection: Connection, row: Row[Any]) -> Json:
    return asdict(_run(row, tags_by_subject(connection)[row.id])) | {
        "note": note_of(connection, row.id),
        "error": row.error,
        "remark": (row.result or {}).get("remark"),
        "settings": row.settings,
        "stages": stages_of(connection, row.id),
        "cycles": [asdict(cycle) for cycle in cycles_of(connection, row.id)],
    }


def describe_checkpoint(connection: Connection, checkpoint: str) -> Json:
    this = checkpoints.c.id == checkpoint
    training_data = select(corpora).join(tables.trained_on).filter_by(checkpoint=checkpoint)
    scores = select(evaluations, corpora.c.name).filter_by(checkpoint=checkpoint)
    scores = scores.select_from(evaluations.join(benchmarks).join(corpora))
    ancestors = [r.checkpoint for r in lineage(connection, checkpoint) if r.generation < 0]
    return asdict(_checkpoints(connection, this)[0]) | {
        "note": note_of(connection, checkpoint),
        "digest": connection.scalar(select(checkpoints.c.digest).where(this)),
        "lineage": ancestors[::-1],
        "corpora": [corpus._asdict() for corpus in connection.execute(training_data)],
        "scores": [
            {"data": score.name, "role": score.role, **score.score, **json.loads(score.decoding)}
            for score in connection.execute(scores.order_by(evaluations.c.id))
        ],
    }


def comparable_settings(run: Row[Any]) -> Json:
    """Return flat settings, with each corpus as `name@fingerprint` instead of its path."""
    flat = {k: v for k, v in flatten_settings(run.settings).items() if k not in _DATA_KEYS}
    names = {key: f"{key.partition(':')[2]}@{digest}" for key, digest in run.fingerprints.items()}
    # The key of a corpus is its number, and that of a teacher's text starts with a letter.
    named = [name for key, name in names.items() if key[0].isdigit()]
    flat["unlabelled"] = ", ".join(names[key] for key in names if key[0].isalpha()) or None
    given = {key: run.settings.get(key) or [] for key in _DATA_KEYS}
    sizes = {key: 1 if isinstance(paths, str) else len(paths) for key, paths in given.items()}
    # The fingerprints are in this order. Starter data has them without being in the settings.
    sizes["text"] += not (sizes["text"] or sizes["train"] or flat["unlabelled"])
    sizes["dev"] = len(named)
    for key, size in sizes.items():
        flat[key], named = ", ".join(named[:size]) or None, named[size:]
    return flat


def differences(first: Row[Any], second: Row[Any]) -> list[Difference]:
    one, other = comparable_settings(first), comparable_settings(second)
    pairs = (Difference(key, one.get(key), other.get(key)) for key in one | other)
    return [pair for pair in pairs if pair.first != pair.second]


def _scored(connection: Connection, selection: Selection) -> Conditions:
    joins = evaluations.c.checkpoint == checkpoints.c.id, evaluations.c.benchmark == benchmarks.c.id
    conditions = selection.of_benchmarks(connection)
    return [exists().where(*joins, *conditions).correlate(checkpoints)] if conditions else []


def _run(row: Row[Any], tags: tuple[str, ...]) -> RunRow:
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
        tags=tags,
    )


def _checkpoints(connection: Connection, *conditions: ColumnElement[bool]) -> list[CheckpointRow]:
    home, names = home_folder(), defaultdict[str, tuple[str, ...]](tuple)
    for alias in connection.execute(select(aliases).order_by(aliases.c.name)):
        names[alias.checkpoint] += (alias.name,)
    tags = tags_by_subject(connection)
    query = select(checkpoints).where(*conditions).order_by(checkpoints.c.created)
    return [
        CheckpointRow(
            r.id,
            home / r.path,
            r.lang,
            r.model,
            r.run,
            r.parent,
            names[r.id],
            bool(r.removed),
            tags[r.id],
        )
        for r in connection.execute(query)
    ]
