"""Scores checkpoints on several corpora, and tests each against a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.corpora.memory import Data, as_corpus
from gecp.evaluation.analysis import RESAMPLES, Analysis
from gecp.evaluation.api import analyze_outputs, benchmark_for, checkpoint_for
from gecp.evaluation.outputs import OutputCache
from gecp.system.display import latex_table, markdown_table
from gecp.system.errors import GecpError

LEVEL = 0.05
"""A difference is significant if its corrected p-value is below this."""


@dataclass(frozen=True)
class Cell:
    value: float
    interval: tuple[float, float]
    signature: str
    difference: float | None = None
    """The value minus the baseline's."""
    p_value: float | None = None
    """The p-value of that difference, corrected for the number of tests in the table."""


@dataclass(frozen=True)
class Table:
    """The scores of checkpoints on corpora, from `gecp.table`."""

    checkpoints: dict[str, str]
    """The name of each row, by its checkpoint's id. Any baseline comes first."""
    data: dict[str, str]
    """The metric of each column, by its corpus's name."""
    cells: list[list[Cell]]

    def records(self) -> list[dict[str, Any]]:
        """List the cells as `gecp table --json` prints them.

        Returns:
            For each cell, its checkpoint, data, value, interval, signature, difference and p-value.
        """
        return [
            {"checkpoint": checkpoint, "data": name, **asdict(cell)}
            for checkpoint, row in zip(self.checkpoints, self.cells, strict=True)
            for name, cell in zip(self.data, row, strict=True)
        ]

    def rows(self) -> list[list[str]]:
        """Lay the table out as text, with a star for each significant difference.

        Returns:
            The header, and then a row for each checkpoint.
        """
        header = ["checkpoint", *(f"{name} ({metric})" for name, metric in self.data.items())]
        named = zip(self.checkpoints.values(), self.cells, strict=True)
        return [header, *([name, *map(_describe, row)] for name, row in named)]

    def to_markdown(self) -> str:
        """Return the table in Markdown."""
        header, *rows = self.rows()
        return markdown_table(header, rows, numeric=True)

    def to_latex(self) -> str:
        """Return the table as a `tabular`, which needs no package."""
        header, *rows = self.rows()
        return latex_table(header, rows)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def table(
    refs: Sequence[str | Path],
    data: Mapping[str, Data],
    *,
    baseline: str | Path | None = None,
    metric: str | None = None,
    lang: str | None = None,
    engine: str = "auto",
    resamples: int = RESAMPLES,
    seed: int = 0,
    reuse: bool = True,
) -> Table:
    """Evaluate checkpoints on several corpora, with intervals and paired tests.

    Args:
        refs: The checkpoints, one for each row. One that is named twice has one row.
        data: The corpora, by the names of their columns.
        baseline: The checkpoint against which each other one is tested.
        metric: The metric's name. The default is each data set's metric, or else the language's.
        lang: The language code. The default is the first checkpoint's language.
        engine: How to run the networks, as in `gecp.load`.
        resamples: The number of bootstrap resamples.
        seed: The seed of the resampling.
        reuse: Whether an earlier output of the same sentences and settings may be used.

    Returns:
        The table. Each score is recorded as `gecp.evaluate` records it.

    Example:
        ```python
        scores = gecp.table(["best"], {"dev": "dev.m2", "test": "test.m2"}, baseline="production")
        print(scores.to_latex())
        ```
    """
    if isinstance(refs, str | Path) or not (refs and isinstance(data, Mapping) and data):
        raise GecpError('Give a list of checkpoints and named data: table([ref], {"test": data}).')
    corpora, given = [*map(as_corpus, data.values())], [*filter(None, [baseline]), *refs]
    first, rows = checkpoint_for(corpora[0], given[0], lang), dict[str, tuple[str, Checkpoint]]()
    for ref in given:
        checkpoint = find_checkpoint(ref, first.manifest.lang)
        rows.setdefault(checkpoint.id, (str(ref), checkpoint))
    benchmarks = [benchmark_for(first, corpus, metric) for corpus in corpora]
    caches = (OutputCache(checkpoint, reuse, engine=engine) for _, checkpoint in rows.values())
    analyses = [[analyze_outputs(outputs, each) for each in benchmarks] for outputs in caches]
    return Table(
        {checkpoint: name for checkpoint, (name, _) in rows.items()},
        {name: a.score.metric for name, a in zip(data, analyses[0], strict=True)},
        _cells(analyses, 0 if baseline else None, resamples, seed),
    )


def _describe(cell: Cell) -> str:
    mark = "*" if cell.p_value is not None and cell.p_value < LEVEL else ""
    low, high = cell.interval
    return f"{100 * cell.value:.2f}{mark} ({100 * low:.2f}, {100 * high:.2f})"


def _cells(
    analyses: Sequence[Sequence[Analysis]], baseline: int | None, resamples: int, seed: int
) -> list[list[Cell]]:
    """Summarize the analyses, which have a row for each system and a column for each corpus."""
    tests = {
        (row, column): analysis.compare(analyses[baseline][column], resamples, seed)
        for row, systems in enumerate(analyses)
        for column, analysis in enumerate(systems)
        if baseline is not None and row != baseline
    }
    corrected = dict(zip(tests, holm([test.p_value for test in tests.values()]), strict=True))

    def cell(place: tuple[int, int], own: Analysis) -> Cell:
        described = own.score.value, own.interval(resamples, seed), own.score.signature
        if place not in tests:
            return Cell(*described)
        return Cell(*described, tests[place].difference, corrected[place])

    return [[cell((r, c), own) for c, own in enumerate(row)] for r, row in enumerate(analyses)]


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for their number, by Holm's step-down method."""
    corrected, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min((len(p_values) - rank) * p_values[index], 1))
        corrected[index] = highest
    return corrected
