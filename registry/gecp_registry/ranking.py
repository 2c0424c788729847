"""Ranks scores, always within one benchmark."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, Select, and_, case, func, select

from gecp import GecpError
from gecp.plugin import catalog, home_folder, log
from gecp.plugin.runs import Best
from gecp_registry.rows import BenchmarkRow, Entry
from gecp_registry.selection import Conditions, Selection, equal
from gecp_registry.tables import benchmarks, checkpoints, corpora, evaluations, runs, standings

LISTED = 40  # The other benchmarks that `best` names come from so many of the latest standings.
_CORRECTS = evaluations.c.role != "reverse"
_SCORED = select(checkpoints, evaluations.c.value).select_from(evaluations.join(checkpoints))
_AS_STORED = "checkpoint", "value", "model", "method", "run", "role", "benchmark"
_OWN_STANDING = (
    standings.c.benchmark == evaluations.c.benchmark,
    standings.c.lang == checkpoints.c.lang,
    standings.c.model == checkpoints.c.model,
)
_BEST_FIRST = evaluations.c.value.desc(), evaluations.c.id


def fitting(
    connection: Connection, wanted: Selection, limit: int | None = None
) -> list[BenchmarkRow]:
    """The benchmarks with a score that fits: the deciding one, then dev sets, latest first."""
    columns = benchmarks.c.id, corpora.c.name, benchmarks.c.metric, benchmarks.c.signature
    query: Select[*tuple[Any, ...]]
    if wanted.of_training(connection):
        last_dev = func.max(case((evaluations.c.role == "dev", evaluations.c.id), else_=0))
        query = (
            select(*columns, checkpoints.c.lang, last_dev.label("last_dev"))
            .select_from(evaluations.join(checkpoints).join(benchmarks).join(corpora))
            .join(standings, and_(*_OWN_STANDING))
            .where(_CORRECTS, *wanted.of_checkpoints(connection), *wanted.of_benchmarks(connection))
            .group_by(*columns, checkpoints.c.lang)
            .order_by(
                func.max(standings.c.promoted).desc(),
                last_dev.desc(),
                func.max(evaluations.c.id).desc(),
            )
        )
    else:
        latest = _standings(connection, wanted).limit(limit).subquery()
        query = select(*columns, latest.c.lang, latest.c.last_dev)
        query = query.select_from(latest.join(benchmarks).join(corpora))
        query = query.order_by(
            latest.c.promoted.desc(), latest.c.last_dev.desc(), latest.c.last.desc()
        )
    found: dict[tuple[int, str], BenchmarkRow] = {}
    for row in connection.execute(query.limit(limit)):
        own = BenchmarkRow(row.id, row.lang, row.name, row.metric, row.signature, row.last_dev > 0)
        found.setdefault((row.id, row.lang), own)
    return list(found.values())


def choose(connection: Connection, wanted: Selection) -> list[BenchmarkRow]:
    """The benchmark to rank on, and then some others that fit."""
    languages = [wanted.lang] if wanted.lang else scored_languages(connection)
    found = {lang: fitting(connection, replace(wanted, lang=lang), LISTED) for lang in languages}
    if len(found := {lang: own for lang, own in found.items() if own}) > 1:
        raise GecpError(f"The registry has checkpoints for {', '.join(found)}. Add --lang.")
    if found:
        return found.popitem()[1]
    advice = f". Train one: gecp train --lang {wanted.lang or 'en'} --method csa"
    if wanted != Selection(wanted.lang):
        advice = " that fits. Score one with `gecp evaluate`, or ask for less."
    elif unscored := connection.scalar(select(checkpoints.c.id).where(*_imports(wanted))):
        advice = f". Give --checkpoint {unscored}, or score it with `gecp evaluate`."
    language = f" for {wanted.lang!r}" if wanted.lang else ""
    raise GecpError(f"The registry has no scored checkpoint{language}{advice}")


def best(connection: Connection, wanted: Selection, usable: bool = False) -> Best:
    chosen, *others = choose(connection, wanted)
    wanted = replace(wanted, lang=chosen.lang)
    query = _candidates(connection, wanted, chosen)
    if not wanted.of_training(connection):
        own = {standings.c.benchmark: chosen.benchmark, standings.c.lang: wanted.lang}
        leaders = select(standings.c.leader).where(*equal(own | {standings.c.model: wanted.model}))
        query = _SCORED.where(evaluations.c.id.in_(list(connection.scalars(leaders))))
    leader = connection.execute(query.order_by(*_BEST_FIRST).limit(1)).first()
    if leader is None:
        raise GecpError("`gc` has removed every checkpoint that fits. Ask for less.")
    if usable and (obstacle := _obstacle(leader)):
        for benchmark, row in _all_candidates(connection, wanted):
            if not _obstacle(row):
                _warn_once(f"The best checkpoint is {leader.id}, but {obstacle}. Using {row.id}.")
                chosen, leader = benchmark, row
                break
    return Best(
        checkpoint=leader.id,
        path=home_folder() / leader.path,
        run=leader.run,
        model=leader.model,
        value=leader.value,
        metric=chosen.metric,
        data=chosen.data,
        others=tuple(f"{other.data} ({other.signature})" for other in others),
    )


def leaderboard(connection: Connection, wanted: Selection, on: BenchmarkRow) -> list[Entry]:
    own = checkpoints.c
    query = select(evaluations, own.model, own.run, own.removed, runs.c.method)
    joined = evaluations.join(checkpoints).outerjoin(runs, runs.c.id == checkpoints.c.run)
    conditions = replace(wanted, lang=on.lang).of_checkpoints(connection)
    query = query.select_from(joined).where(_CORRECTS, evaluations.c.benchmark == on.benchmark)
    entries: dict[str, Entry] = {}
    for row in connection.execute(query.where(*conditions).order_by(*_BEST_FIRST)):
        if row.checkpoint not in entries:
            entries[row.checkpoint] = Entry(
                rank=len(entries) + 1,
                precision=row.score.get("precision"),
                recall=row.score.get("recall"),
                decoding=json.loads(row.decoding),
                removed=row.removed is not None,
                data=on.data,
                metric=on.metric,
                **{key: getattr(row, key) for key in _AS_STORED},
            )
    return list(entries.values())


def _imports(wanted: Selection) -> Conditions:
    own = checkpoints.c
    return [own.run.is_(None), own.removed.is_(None), *equal({own.lang: wanted.lang})]


def _standings(connection: Connection, wanted: Selection) -> Select[*tuple[Any, ...]]:
    own = equal({standings.c.lang: wanted.lang, standings.c.model: wanted.model})
    query = select(standings).where(*own)
    if conditions := wanted.of_benchmarks(connection):
        query = query.join(benchmarks).where(*conditions)
    return query.order_by(
        standings.c.promoted.desc(), standings.c.last_dev.desc(), standings.c.last.desc()
    )


def scored_languages(connection: Connection) -> list[str]:
    """Hops through the index, where DISTINCT would read it all."""
    found = [""]
    first = select(func.min(standings.c.lang))
    while lang := connection.scalar(first.where(standings.c.lang > found[-1])):
        found.append(lang)
    return found[1:]


def _candidates(connection: Connection, wanted: Selection, on: BenchmarkRow) -> Select[Any]:
    there = evaluations.c.benchmark == on.benchmark, checkpoints.c.removed.is_(None)
    return _SCORED.where(_CORRECTS, *there, *wanted.of_checkpoints(connection))


def _all_candidates(
    connection: Connection, wanted: Selection
) -> Iterator[tuple[BenchmarkRow, Row[Any]]]:
    for on in fitting(connection, wanted):
        query = _candidates(connection, wanted, on).order_by(*_BEST_FIRST)
        yield from ((on, row) for row in connection.execute(query).all())


@cache
def _warn_once(message: str) -> None:
    """A server asks every few seconds."""
    log.warning(message)


def _obstacle(checkpoint: Row[Any]) -> str | None:
    if checkpoint.model not in catalog().specs("model"):
        return f"its model {checkpoint.model!r} is not installed"
    return (
        None if (home_folder() / checkpoint.path).is_dir() else "its folder is not on this machine"
    )
