"""Scores checkpoints on several corpora, and tests each against a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

from gecp.evaluation.analysis import Analysis


@dataclass(frozen=True)
class Cell:
    value: float
    interval: tuple[float, float]
    signature: str
    difference: float | None = None
    """The value minus the baseline's."""
    p_value: float | None = None
    """The p-value of that difference, corrected for the number of tests in the table."""


def tabulate(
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
