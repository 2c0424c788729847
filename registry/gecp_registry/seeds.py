"""Means and spreads over the runs that differ only in their seeds."""

import json
from collections import defaultdict
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any

from sqlalchemy import Connection, Row, select

from gecp.plugin.runs import Json
from gecp_registry.queries import comparable_settings
from gecp_registry.ranking import leaderboard
from gecp_registry.rows import BenchmarkRow, SeedGroup
from gecp_registry.selection import Selection, equal
from gecp_registry.tables import runs

_INCIDENTAL = "seed", "name", "licence"


def over_seeds(connection: Connection, wanted: Selection, on: BenchmarkRow) -> list[SeedGroup]:
    """A run counts with the checkpoint that it returned. Of two with one seed, the later does."""
    any_method = replace(wanted, method=None)  # A run may return the base of another method's.
    values = {entry.checkpoint: entry.value for entry in leaderboard(connection, any_method, on)}
    finished = select(runs).where(*equal({runs.c.status: "finished", runs.c.method: wanted.method}))
    groups = defaultdict[str, dict[int, Row[Any]]](dict)
    for run in connection.execute(finished.order_by(runs.c.created)):
        if run.result["checkpoint"] in values:
            own = {k: v for k, v in comparable_settings(run).items() if k not in _INCIDENTAL}
            groups[json.dumps(own, sort_keys=True)][run.settings["seed"]] = run
    settings = [json.loads(key) for key in groups]
    found = []
    for own, by_seed in zip(settings, groups.values(), strict=True):
        seeds, members = zip(*sorted(by_seed.items()), strict=True)
        scores = tuple(values[run.result["checkpoint"]] for run in members)
        group = SeedGroup(
            rank=0,
            mean=fmean(scores),
            spread=stdev(scores) if len(scores) > 1 else None,
            seeds=seeds,
            values=scores,
            runs=tuple(run.id for run in members),
            model=own["model"],
            method=own["method"],
            settings=_distinguishing(own, settings),
            benchmark=on.benchmark,
            data=on.data,
            metric=on.metric,
        )
        found.append(group)
    found.sort(key=lambda group: -group.mean)
    return [replace(group, rank=rank) for rank, group in enumerate(found, 1)]


def _distinguishing(own: Json, groups: list[Json]) -> Json:
    """A model's or a method's settings are compared only among the groups that use it."""

    def differs(key: str, other: Json) -> bool:
        section = key.partition(".")[0]
        is_foreign = any(own[kind] == section != other[kind] for kind in ("model", "method"))
        return key not in ("model", "method") and not is_foreign and other.get(key) != own[key]

    return {key: value for key, value in own.items() if any(differs(key, g) for g in groups)}
