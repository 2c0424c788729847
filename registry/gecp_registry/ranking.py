"""Ranks scores. Scores on different benchmarks are never compared."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, Select, and_, case, desc, func, select

from gecp import GecpError
from gecp.plugin import catalog, home_folder, log
from gecp.plugin.runs import Best
from gecp_registry.rows import BenchmarkRow, Entry
from gecp_registry.selection import Selection, equal
from gecp_registry.standings import IS_RANKED
from gecp_registry.tables import benchmarks, checkpoints, corpora, evaluations, runs, standings

MAX_STANDINGS = 40
"""`best` takes the other benchmarks that it names from the latest N standings."""
_SCORED = select(checkpoints, evaluations.c.value).select_from(evaluations.join(checkpoints))
_AS_STORED = "checkpoint", "value", "model", "method", "run", "role", "benchmark"
_ITS_STANDING = and_(
    standings.c.benchmark == evaluations.c.benchmark,
    standings.c.lang == checkpoints.c.lang,
    standings.c.model == checkpoints.c.model,
)
_BEST_FIRST = evaluations.c.value.desc(), evaluations.c.id
_PREFERENCE = "promoted", "last_dev", "last"
"""Benchmarks are preferred by these columns of their standings, highest first."""


def list_benchmarks(
    connection: Connection, selection: Selection, limit: int | None = None
) -> list[BenchmarkRow]:
    """List the benchmarks with a matching score: the deciding one, then dev sets, latest first."""
    ranked = _standings(connection, selection).order_by(*map(desc, _PREFERENCE))
    top = ranked.limit(limit).subquery()
    query = select(benchmarks, corpora.c.name, top.c.lang, top.c.last_dev)
    query = query.select_from(top.join(benchmarks).join(corpora))
    listed: dict[tuple[int, str], BenchmarkRow] = {}
    for r in connection.execute(query.order_by(*(top.c[name].desc() for name in _PREFERENCE))):
        row = BenchmarkRow(r.id, r.lang, r.name, r.metric, r.signature, r.last_dev > 0)
        listed.setdefault((r.id, r.lang), row)
    return list(listed.values())


def choose_benchmark(connection: Connection, selection: Selection) -> list[BenchmarkRow]:
    """Return the benchmark to rank on, followed by some others that match."""
    matching = {
        lang: rows
        for lang in ([selection.lang] if selection.lang else scored_languages(connection))
        if (rows := list_benchmarks(connection, replace(selection, lang=lang), MAX_STANDINGS))
    }
    if len(matching) > 1:
        raise GecpError(f"The registry has checkpoints for {', '.join(matching)}. Add --lang.")
    if matching:
        return matching.popitem()[1]
    advice = f". Train one: gecp train --lang {selection.lang or 'en'} --method csa"
    imported = select(checkpoints.c.id).filter_by(run=None, removed=None)
    if selection != Selection(selection.lang):
        advice = " that fits. Score one with `gecp evaluate`, or ask for less."
    elif unscored := connection.scalar(imported.where(*equal(checkpoints, lang=selection.lang))):
        advice = f". Give --checkpoint {unscored}, or score it with `gecp evaluate`."
    language = f" for {selection.lang!r}" if selection.lang else ""
    raise GecpError(f"The registry has no scored checkpoint{language}{advice}")


def best(connection: Connection, selection: Selection, usable: bool = False) -> Best:
    """Return the leader. With `usable`, skip checkpoints that this machine cannot load."""
    chosen, *others = choose_benchmark(connection, selection)
    selection = replace(selection, lang=chosen.lang)
    query = _candidates(connection, selection, chosen)
    if not selection.of_training(connection):  # Then the standings already hold the leaders.
        key = equal(standings, benchmark=chosen.benchmark, lang=chosen.lang, model=selection.model)
        leaders = connection.scalars(select(standings.c.leader).where(*key)).all()
        query = _SCORED.where(evaluations.c.id.in_(leaders))
    leader = connection.execute(query.order_by(*_BEST_FIRST).limit(1)).first()
    if leader is None:
        raise GecpError("`gc` has removed every checkpoint that fits. Ask for less.")
    if usable and (reason := _why_unusable(leader)):
        for benchmark, row in _all_candidates(connection, selection):
            if not _why_unusable(row):
                _warn_once(f"The best checkpoint is {leader.id}, but {reason}. Using {row.id}.")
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


def leaderboard(
    connection: Connection, selection: Selection, on: BenchmarkRow | None = None
) -> list[Entry]:
    """Rank checkpoints by their highest score on a benchmark, by default the chosen one."""
    on = on or choose_benchmark(connection, selection)[0]
    query = select(evaluations, *checkpoints.c["model", "run", "removed"], runs.c.method)
    joined = evaluations.join(checkpoints).outerjoin(runs, runs.c.id == checkpoints.c.run)
    conditions = replace(selection, lang=on.lang).of_checkpoints(connection)
    query = query.select_from(joined).where(IS_RANKED, evaluations.c.benchmark == on.benchmark)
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
                **{key: row._mapping[key] for key in _AS_STORED},
            )
    return list(entries.values())


def scored_languages(connection: Connection) -> list[str]:
    """List the languages with one index look-up each. DISTINCT would read the whole index."""
    languages = [""]
    first = select(func.min(standings.c.lang))
    while lang := connection.scalar(first.where(standings.c.lang > languages[-1])):
        languages.append(lang)
    return languages[1:]


def _standings(connection: Connection, selection: Selection) -> Select[*tuple[Any, ...]]:
    """Select the matching standings.

    The stored standings know nothing of methods or training data. For such filters, the same
    columns are computed from all matching scores.
    """
    conditions = selection.of_benchmarks(connection)
    if not selection.of_training(connection):
        query = select(standings).join(benchmarks) if conditions else select(standings)
        conditions += equal(standings, lang=selection.lang, model=selection.model)
        return query.where(*conditions)
    key, number = (evaluations.c.benchmark, checkpoints.c.lang), evaluations.c.id
    columns = standings.c.promoted, case((evaluations.c.role == "dev", number), else_=0), number
    highest = (func.max(c).label(name) for c, name in zip(columns, _PREFERENCE, strict=True))
    joined = evaluations.join(checkpoints).join(benchmarks).join(standings, _ITS_STANDING)
    conditions += selection.of_checkpoints(connection)
    return select(*key, *highest).select_from(joined).where(IS_RANKED, *conditions).group_by(*key)


def _candidates(connection: Connection, selection: Selection, on: BenchmarkRow) -> Select[Any]:
    available = evaluations.c.benchmark == on.benchmark, checkpoints.c.removed.is_(None)
    return _SCORED.where(IS_RANKED, *available, *selection.of_checkpoints(connection))


def _all_candidates(
    connection: Connection, selection: Selection
) -> Iterator[tuple[BenchmarkRow, Row[Any]]]:
    for on in list_benchmarks(connection, selection):
        query = _candidates(connection, selection, on).order_by(*_BEST_FIRST)
        yield from ((on, row) for row in connection.execute(query).all())


@cache
def _warn_once(message: str) -> None:
    """A server asks for `best` every few seconds, and should not repeat the warning."""
    log.warning(message)


def _why_unusable(checkpoint: Row[Any]) -> str | None:
    if checkpoint.model not in catalog().specs("model"):
        return f"its model {checkpoint.model!r} is not installed"
    is_here = (home_folder() / checkpoint.path).is_dir()
    return None if is_here else "its folder is not on this machine"
