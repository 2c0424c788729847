"""Gathers what a run has recorded, and fills the template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from gecp.checkpoints.store import Cycle, Json, RunRecord, RunStore, open_store
from gecp.corpora.memory import Data, as_corpus
from gecp.corpora.scores import Counts
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.attacks.api import attacks_without_training, robustness
from gecp.evaluation.benchmark import Benchmark
from gecp.evaluation.pages.charts import Chart, Point, chart
from gecp.evaluation.pages.rendering import write_page
from gecp.evaluation.protocols import Explains
from gecp.system.console import format_duration
from gecp.system.errors import GecpError
from gecp.text.toolkit import Toolkit
from gecp.training.dev_predictions import DevPredictions
from gecp.training.reports import errors

SHOWN = 20  # The page shows this many fixed sentences, and as many broken ones.
_AVERAGES = {"robustness": "average, reprojected", "robustness-paper": "average, paper"}


@dataclass(frozen=True)
class RobustnessRow:
    name: str
    data: str
    before: float | None
    after: float


def write_report(run: str, out: Path, data: Data | None, metric: str | None) -> None:
    store = open_store()
    record = store.run(run)
    stages, cycles = store.stages(record.id), store.cycles(record.id) or _only_result(record)
    if not (stages or cycles):
        raise GecpError(f"Run {run} has finished no stage yet. Wait for it, or resume it.")
    chosen = record.result and record.result["checkpoint"]
    result = next((cycle for cycle in cycles if cycle.checkpoint == chosen), None)
    # Where no cycle helped, or the run did not finish, the last one shows what happened.
    later = result if result and result is not cycles[0] else cycles[-1] if cycles else None
    attacked = result or later
    if data is not None and attacked:
        corpus = as_corpus(data)
        attacks = attacks_without_training(record.settings["lang"], corpus)
        refs = [*dict.fromkeys([cycles[0].checkpoint, attacked.checkpoint])]
        robustness(refs, corpus, attacks=attacks, reuse=True)

    toolkit = Toolkit.create(record.settings["lang"])
    selected_by = record.settings.get("metric", "m2")
    analyses = _analyses(record, cycles, toolkit, metric)
    pair = [analyses[n] for n in dict.fromkeys([0, later.cycle if later else 0]) if n in analyses]
    fixed, broken = errors.changes(pair[0], pair[1], toolkit) if len(pair) == 2 else ([], [])
    types = [analysis.counted(errors.error_type) for analysis in pair]
    by_operation = {n: a.counted(errors.operation) for n, a in analyses.items()}
    write_page(
        Path(__file__).with_name("report.html"),
        out,
        f"Run {record.settings.get('name', record.id)}",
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
        attacked=_robustness_rows(store, cycles[0], attacked) if attacked else [],
        fixed=fixed,
        broken=broken,
        shown=SHOWN,
        joiner=" " * toolkit.language.spaced,
        meanings=toolkit.language.edit_types,
        names=errors.OPERATIONS,
    )


def _only_result(record: RunRecord) -> list[Cycle]:
    """Make a table of one row for a finished run that has no cycles."""
    r = record.result
    return [Cycle(0, "trained", None, None, r["dev"]["value"], r["checkpoint"])] if r else []


def _analyses(
    record: RunRecord, cycles: Sequence[Cycle], toolkit: Toolkit, metric: str | None
) -> dict[int, Analysis]:
    predictions = DevPredictions(record.id)
    if not (dev := predictions.dev()):
        return {}
    benchmark = Benchmark(dev, toolkit, metric or record.settings.get("metric"))
    if not (metric or isinstance(benchmark.metric, Explains)):
        benchmark = Benchmark(dev, toolkit, "m2")
    outputs = {c.cycle: predictions.outputs(c.checkpoint, dev.stats.sentences) for c in cycles}
    return {number: benchmark.scored(lines) for number, lines in outputs.items() if lines}


def _steps(stages: Mapping[str, Json], cycle: Cycle) -> int:
    """Sum a cycle's steps. A stage belongs to the cycle whose number ends the first part of its
    name, and otherwise to the base."""

    def number(name: str) -> int:
        last = name.partition("/")[0].rpartition("-")[2]
        return int(last) if last.isdecimal() else 0

    return sum(s.get("steps", 0) for name, s in stages.items() if number(name) == cycle.cycle)


def _loss_chart(stages: Mapping[str, Json]) -> Chart | None:
    series: dict[str, list[list[Point]]] = {}
    done = 0
    for name, stage in stages.items():
        if losses := stage.get("losses"):
            each = stage["steps"] / len(losses)
            stretch = [(done + each * (n + 1), loss) for n, loss in enumerate(losses)]
            kind = {"fit": "a cycle's set", "tune": "tune"}.get(name.rpartition("/")[2], name)
            series.setdefault(kind, []).append(stretch)
        done += stage.get("steps", 0)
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
    """Chart precision and recall by operation. A ratio whose denominator is 0 gets no point."""
    if len(counts) < 2:
        return []
    precision, recall = {}, {}
    for name in errors.OPERATIONS:
        rows = [(cycle, *by_name.get(name, Counts())) for cycle, by_name in counts.items()]
        precision[name] = [[(n, 100 * tp / (tp + fp)) for n, tp, fp, _ in rows if tp + fp]]
        recall[name] = [[(n, 100 * tp / (tp + fn)) for n, tp, _, fn in rows if tp + fn]]
    return [chart("Precision", "cycle", precision), chart("Recall", "cycle", recall)]


def _by_size(sides: Sequence[Mapping[str, Counts]]) -> list[tuple[str, list[Counts]]]:
    names = sorted({name for side in sides for name in side})
    rows = [(name, [side.get(name, Counts()) for side in sides]) for name in names]
    return sorted(rows, key=lambda row: -(row[1][0].tp + row[1][0].fn))


def _robustness_rows(store: RunStore, base: Cycle, result: Cycle) -> list[RobustnessRow]:
    """List the result's recorded scores under attack, beside the base's on the same sets."""
    before = {(s["data"], s["signature"]): s["value"] for s in store.scores(base.checkpoint)}
    scores = {(s["data"], s["signature"]): s for s in store.scores(result.checkpoint)}
    attacked = [key for key, score in scores.items() if score["metric"].startswith("robustness")]
    rows = []
    for key, score in scores.items():
        is_clean = any(data == key[0] and text.endswith(f"|{key[1]}") for data, text in attacked)
        if key in attacked or is_clean:
            metric = score["metric"] if key in attacked else "clean"
            name = _AVERAGES.get(metric, metric.removeprefix("robustness/"))
            earlier = None if base is result else before.get(key)
            rows.append(RobustnessRow(name, key[0], earlier, score["value"]))
    return rows
