"""Shows the result of `gecp evaluate --sweep`, as a table and as a page of plots."""

from collections.abc import Sequence
from pathlib import Path

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.store import Json
from gecp.cli.output import percent
from gecp.evaluation.pages.charts import chart
from gecp.evaluation.pages.rendering import write_page
from gecp.evaluation.sweep import OperatingPoint

_CHANGED = "clean changed"


def sweep_records(points: Sequence[OperatingPoint]) -> list[Json]:
    return [{"threshold": p.threshold, **p.score.to_json(), "changed": p.changed} for p in points]


def sweep_table(points: Sequence[OperatingPoint]) -> tuple[list[str], list[list[object]]]:
    rows: list[list[object]] = [[p.threshold, *map(percent, _values(p).values())] for p in points]
    return ["threshold", *_values(points[0])], rows


def write_sweep(
    points: Sequence[OperatingPoint], checkpoint: Checkpoint, data: str, clean: str, out: Path
) -> None:
    header, rows = sweep_table(points)
    series = {
        name: [[(p.threshold, 100 * _values(p)[name]) for p in points]] for name in header[1:]
    }
    changed = {_CHANGED: series.pop(_CHANGED)}
    charts = [
        chart("Scores", "threshold", series, from_zero=True, x_step=0.1),
        chart("Clean sentences changed, %", "threshold", changed, from_zero=True, x_step=0.1),
    ]
    write_page(
        Path(__file__).parent / "pages" / "sweep.html",
        out,
        f"The threshold of {checkpoint.id}",
        data=data,
        clean=clean,
        charts=charts,
        header=header,
        rows=rows,
        tuned=checkpoint.manifest.threshold,
    )


def _values(point: OperatingPoint) -> dict[str, float]:
    counts = point.score.counts
    rates = {"precision": counts.precision, "recall": counts.recall} if counts else {}
    return {point.score.metric: point.score.value, **rates, _CHANGED: point.changed}
