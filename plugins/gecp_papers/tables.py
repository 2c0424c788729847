"""Times the trained systems, and lays their figures out beside the published ones."""

import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import gecp
from gecp.plugin import Checkpoint
from gecp.plugin.commands import format_duration
from gecp.plugin.runs import open_store
from gecp_papers.papers import Paper
from gecp_papers.training import Trained

TIMED = 48  # The speed is measured on this many evenly spread sentences.
_ENGINE = "torch"  # Every architecture runs in it, so that engines do not decide the comparison.
_COLUMNS = "Training", "P", "R", "Score", "Attacked", "TR", "Alone", "Batched"


def lay_out(
    paper: Paper,
    trained: Sequence[Trained],
    reports: Sequence[gecp.Robustness],
    test: Sequence[gecp.Example],
) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows."""
    sample = test[:: max(len(test) // TIMED, 1)][:TIMED]
    speeds = cache(lambda path: _speeds(path, sample))
    rows = []
    for (system, variant, title, checkpoint), report in zip(trained, reports, strict=True):
        counts, (low, high) = report.clean.counts, report.analysis.interval()
        rates = map(_percent, (counts.precision, counts.recall)) if counts else "--"
        score = f"{_percent(report.clean.value)} ({_percent(low)}, {_percent(high)})"
        attacked = report.paper_average, fmean(report.attacks[n].tr for n in report.averaged)
        figures = system.published.get(checkpoint.manifest.lang, {}).get(variant)
        rows.append(
            [title, _training_time(checkpoint), *rates, score, *map(_percent, attacked)]
            + [f"{speed:.1f}" for speed in speeds(checkpoint.path)]
            + [*map(str, figures or "-" * len(paper.columns))]
        )
    return ["System", *_COLUMNS, *paper.columns], rows


def caption(paper: Paper, lang: str, test: str, report: gecp.Robustness) -> str:
    benchmark = paper.benchmarks.get(lang)
    return (
        f"The score is {report.clean.metric} on {test}, with its 95% interval. Attacked is its "
        f"mean under {', '.join(report.averaged)}, by the CSA paper's protocol, and TR is the "
        "share of perturbations undone. Alone and Batched are sentences a second in torch. "
    ) + (f"The paper's figures are for {benchmark}." if benchmark else "The paper has no figures.")


def _speeds(checkpoint: Path, sample: Sequence[gecp.Example]) -> list[float]:
    corrector, speeds = gecp.load(checkpoint, engine=_ENGINE), []
    corrector.outputs(sample[:2])  # The first call loads dictionaries.
    for batches in ([[example] for example in sample], [sample]):
        corrector.forget()
        started = time.perf_counter()
        for batch in batches:
            corrector.outputs(batch)
        speeds.append(len(sample) / (time.perf_counter() - started))
    return speeds


def _training_time(checkpoint: Checkpoint) -> str:
    run = open_store().find_run(checkpoint.manifest.run) if checkpoint.manifest.run else None
    return format_duration(run.seconds) if run else "-"


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"
