"""Gathers what a run has recorded, and fills the template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import tomli_w

from gecp.checkpoints.store import Cycle, Json, RunRecord, RunStore, open_store
from gecp.corpora.scores import Counts
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.attacks.api import robustness
from gecp.evaluation.benchmark import Benchmark
from gecp.system.console import format_duration
from gecp.system.errors import GecpError
from gecp.text.toolkit import Toolkit
from gecp.training.dev_predictions import DevPredictions
from gecp.training.reports import charts, errors
from gecp.training.reports.charts import Chart, Point, chart

SHOWN = 20  # sentences that were fixed, and as many that were broken


@dataclass(frozen=True)
class Attacked:
    name: str
    data: str
    before: float | None
    after: float


def render(run: str, data: str | Path | None, metric: str | None) -> str:
    store = open_store()
    record = store.run(run)
    stages, cycles = store.stages(record.id), store.cycles(record.id) or _only_result(record)
    if not (stages or cycles):
        raise GecpError(f"Run {run} has finished no stage yet. Wait for it, or resume it.")
    chosen = record.result["checkpoint"] if record.result else cycles and cycles[-1].checkpoint
    result = next((cycle for cycle in cycles if cycle.checkpoint == chosen), None)
    if data and result:
        robustness([*dict.fromkeys([cycles[0].checkpoint, result.checkpoint])], data, reuse=True)

    kit, selected_by = Toolkit.create(record.settings["lang"]), record.settings.get("metric", "m2")
    analyses = _analyses(record, cycles, kit, metric)
    # Where no cycle helped, the last one shows what went wrong.
    later = result if result and result is not cycles[0] else cycles[-1] if cycles else None
    pair = [analyses[n] for n in dict.fromkeys([0, later.cycle if later else 0]) if n in analyses]
    fixed, broken = errors.changes(pair[0], pair[1], kit) if len(pair) == 2 else ([], [])
    types = [analysis.counted(errors.error_type) for analysis in pair]
    by_operation = {n: own.counted(errors.operation) for n, own in analyses.items()}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gecp.training.reports.api", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        run=record,
        time=format_duration(record.seconds),
        settings=tomli_w.dumps(record.settings),
        metric=selected_by,
        typed_by=pair[0].score.metric if pair else None,
        cycles=cycles,
        result=result,
        later=later,
        steps={cycle.cycle: _steps(stages, cycle) for cycle in cycles},
        counts={n: a.score.counts for n, a in analyses.items() if a.score.metric == selected_by},
        curves=[*filter(None, [_loss_chart(stages), *_cycle_charts(cycles)])],
        operations=[*filter(None, _operation_charts(by_operation))],
        by_operation=by_operation,
        types=_by_size(types),
        attacked=_attacked(store, cycles[0], result) if result else [],
        fixed=fixed,
        broken=broken,
        shown=SHOWN,
        joiner=" " * kit.language.spaced,
        frame=charts,
        meanings=kit.language.edit_types,
        names=errors.OPERATIONS,
    )


def _only_result(record: RunRecord) -> list[Cycle]:
    own = record.result
    return [Cycle(0, "trained", None, None, own["dev"]["value"], own["checkpoint"])] if own else []


def _analyses(
    record: RunRecord, cycles: Sequence[Cycle], kit: Toolkit, metric: str | None
) -> dict[int, Analysis]:
    evidence = DevPredictions(record.id)
    if not (dev := evidence.dev()):
        return {}
    benchmark = Benchmark(dev, kit, metric or record.settings.get("metric"))
    if not (metric or hasattr(benchmark.metric, "explain")):
        benchmark = Benchmark(dev, kit, "m2")
    outputs = {
        cycle.cycle: evidence.outputs(cycle.checkpoint, dev.stats.sentences) for cycle in cycles
    }
    return {number: benchmark.scored(own) for number, own in outputs.items() if own}


def _steps(stages: Mapping[str, Json], cycle: Cycle) -> int:
    """A stage belongs to the cycle whose number ends its first part, and otherwise to the base."""

    def number(name: str) -> int:
        last = name.partition("/")[0].rpartition("-")[2]
        return int(last) if last.isdecimal() else 0

    return sum(own.get("steps", 0) for name, own in stages.items() if number(name) == cycle.cycle)


def _loss_chart(stages: Mapping[str, Json]) -> Chart | None:
    series: dict[str, list[list[Point]]] = {}
    done = 0
    for name, own in stages.items():
        if losses := own.get("losses"):
            each = own["steps"] / len(losses)
            stretch = [(done + each * (n + 1), loss) for n, loss in enumerate(losses)]
            kind = {"fit": "a cycle's set", "tune": "tune"}.get(name.rpartition("/")[2], name)
            series.setdefault(kind, []).append(stretch)
        done += own.get("steps", 0)
    return chart("Training loss", "step", series, from_zero=True)


def _cycle_charts(cycles: Sequence[Cycle]) -> list[Chart | None]:
    if len(cycles) < 2:
        return []
    sizes = {
        "failures": [[(c.cycle, c.failures) for c in cycles if c.failures is not None]],
        "trained on": [[(c.cycle, c.trained_on) for c in cycles if c.trained_on is not None]],
    }
    return [
        chart("Dev score", "cycle", {"dev": [[(c.cycle, 100 * c.value) for c in cycles]]}),
        chart("Pairs in each cycle", "cycle", sizes, from_zero=True),
    ]


def _operation_charts(counts: Mapping[int, Mapping[str, Counts]]) -> list[Chart | None]:
    """A share of nothing has no point."""

    def shares(name: str, other: str) -> list[list[Point]]:
        own = {number: found.get(name, Counts()) for number, found in counts.items()}
        return [
            [(n, 100 * c.tp / all_) for n, c in own.items() if (all_ := c.tp + getattr(c, other))]
        ]

    return [
        chart(title, "cycle", {name: shares(name, other) for name in errors.OPERATIONS})
        for title, other in (("Precision", "fp"), ("Recall", "fn"))
        if len(counts) > 1
    ]


def _by_size(sides: Sequence[Mapping[str, Counts]]) -> list[tuple[str, list[Counts]]]:
    names = sorted({name for side in sides for name in side})
    rows = [(name, [side.get(name, Counts()) for side in sides]) for name in names]
    return sorted(rows, key=lambda row: -(row[1][0].tp + row[1][0].fn))


def _attacked(store: RunStore, base: Cycle, result: Cycle) -> list[Attacked]:
    """The result's recorded scores under attack, beside the base's on the same sets."""
    before = {
        (own["data"], own["signature"]): own["value"] for own in store.scores(base.checkpoint)
    }
    scores = {(own["data"], own["signature"]): own for own in store.scores(result.checkpoint)}
    attacked = {key: own for key, own in scores.items() if own["metric"].startswith("robustness")}
    rows = []
    for key, own in scores.items():
        name = {"robustness": "average, reprojected", "robustness-paper": "average, paper"}.get(
            own["metric"], own["metric"].removeprefix("robustness/")
        )
        is_clean = any(data == key[0] and text.endswith(f"|{key[1]}") for data, text in attacked)
        if key in attacked or is_clean:
            earlier = None if base is result else before.get(key)
            rows.append(
                Attacked(name if key in attacked else "clean", key[0], earlier, own["value"])
            )
    return rows
