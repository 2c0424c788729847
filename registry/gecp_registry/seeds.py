"""Computes means and standard deviations over runs that differ only in their seeds."""

import json
from collections import defaultdict
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any

from sqlalchemy import Connection, Row, select

from gecp.plugin.runs import Json
from gecp_registry.queries import comparable_settings
from gecp_registry.ranking import choose_benchmark, leaderboard
from gecp_registry.rows import SeedGroup
from gecp_registry.selection import Selection, equal
from gecp_registry.tables import runs

_IGNORED = "seed", "name", "licence", "track"


def over_seeds(connection: Connection, selection: Selection) -> list[SeedGroup]:
    """A run's score is that of its result. If two runs share a seed, the later run counts."""
    on = choose_benchmark(connection, selection)[0]
    any_method = replace(selection, method=None)  # A run may return another method's checkpoint.
    values = {entry.checkpoint: entry.value for entry in leaderboard(connection, any_method, on)}
    finished = select(runs).where(*equal(runs, status="finished", method=selection.method))
    groups = defaultdict[str, dict[int, Row[Any]]](dict)
    for run in connection.execute(finished.order_by(runs.c.created)):
        if run.result["checkpoint"] in values:
            settings = {k: v for k, v in comparable_settings(run).items() if k not in _IGNORED}
            groups[json.dumps(settings, sort_keys=True)][run.settings["seed"]] = run
    all_settings = [json.loads(key) for key in groups]
    ranked = []
    for settings, by_seed in zip(all_settings, groups.values(), strict=True):
        seeds, members = zip(*sorted(by_seed.items()), strict=True)
        scores = tuple(values[run.result["checkpoint"]] for run in members)
        group = SeedGroup(
            rank=0,
            mean=fmean(scores),
            spread=stdev(scores) if len(scores) > 1 else None,
            seeds=seeds,
            values=scores,
            runs=tuple(run.id for run in members),
            model=settings["model"],
            method=settings["method"],
            settings=_distinguishing(settings, all_settings),
            benchmark=on.benchmark,
            data=on.data,
            metric=on.metric,
        )
        ranked.append(group)
    ranked.sort(key=lambda group: -group.mean)
    return [replace(group, rank=rank) for rank, group in enumerate(ranked, 1)]


def _distinguishing(settings: Json, groups: list[Json]) -> Json:
    """A model's or a method's settings are compared only among the groups that use it."""

    def differs(key: str, other: Json) -> bool:
        section = key.partition(".")[0]
        is_foreign = any(settings[kind] == section != other[kind] for kind in ("model", "method"))
        return key not in ("model", "method") and not is_foreign and other.get(key) != settings[key]

    return {key: value for key, value in settings.items() if any(differs(key, g) for g in groups)}
