"""Means, spreads and paired tests of a study's scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev

from gecp import Analysis, Robustness
from gecp.plugin.metrics import RESAMPLES, bootstrap_test

MEASURES = "clean", "reprojected", "paper"


@dataclass(frozen=True)
class Contrast:
    """This variant minus the one that it is compared with."""

    difference: float
    interval: tuple[float, float]
    """Of 95%, by a paired bootstrap over sentences. It takes the seeds as given."""
    p_sentences: float
    p_seeds: float | None
    """By a paired t-test over the seeds. It takes the sentences as given."""


@dataclass(frozen=True)
class Measure:
    mean: float
    spread: float | None
    """The sample standard deviation over the seeds."""
    values: tuple[float, ...]
    contrast: Contrast | None


@dataclass(frozen=True)
class Result:
    variant: str
    against: str | None
    runs: tuple[str, ...]
    checkpoints: tuple[str, ...]
    clean: Measure
    reprojected: Measure
    paper: Measure
    """These two are the averages under attack, by each protocol."""
    steps: float
    sentences: float
    """What a run's cycles trained on before tuning, on average."""
    ips: dict[str, float | None]
    """For each measure, improvement per score over the base."""


class Summariser:
    def __init__(self) -> None:
        self._resampled = cache(lambda analysis: list(analysis.resampled(RESAMPLES, 0)))

    def measure(self, name: str, own: Sequence[Robustness], other: Sequence[Robustness]) -> Measure:
        """`other` has a report for each seed too, or one for all, or none."""
        values, theirs = ([_value(report, name) for report in side] for side in (own, other))
        spread, contrast = stdev(values) if len(values) > 1 else None, None
        if other:
            observed = fmean(values) - fmean(theirs)
            both = zip(self._means(name, own), self._means(name, other), strict=True)
            interval, p_value = bootstrap_test(observed, [a - b for a, b in both])
            paired = zip(values, theirs * len(values), strict=False)
            contrast = Contrast(observed, interval, p_value, t_test([a - b for a, b in paired]))
        return Measure(fmean(values), spread, tuple(values), contrast)

    def _means(self, name: str, reports: Sequence[Robustness]) -> list[float]:
        samples = (self._resampled(own) for report in reports for own in _analyses(report, name))
        return [*map(fmean, zip(*samples, strict=True))]


def t_test(differences: Sequence[float]) -> float | None:
    """The two-sided p-value that their mean is 0, by the closed form of Student's distribution."""
    count = len(differences)
    if count < 2 or not (spread := stdev(differences)):
        return None
    freedom = count - 1
    angle = math.atan(abs(fmean(differences)) * math.sqrt(count / freedom) / spread)
    total, term = 0.0, math.cos(angle) if freedom % 2 else 1.0
    for power in range(freedom % 2, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    within = math.sin(angle) * total
    return 1 - ((angle + within) * 2 / math.pi if freedom % 2 else within)


def _analyses(report: Robustness, name: str) -> list[Analysis]:
    if name == "clean":
        return [report.analysis]
    return [report.attacks[attack].analyses[name == "paper"] for attack in report.averaged]


def _value(report: Robustness, name: str) -> float:
    return fmean(analysis.score.value for analysis in _analyses(report, name))
