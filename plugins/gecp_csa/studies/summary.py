"""Computes the means, standard deviations and paired tests of a study's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev

from gecp import Robustness, Run
from gecp.plugin.metrics import RESAMPLES, bootstrap_test
from gecp.plugin.runs import open_store
from gecp_csa.sets import improvement_per_score
from gecp_csa.studies.variants import BASE

MEASURES = "clean", "reprojected", "paper"


@dataclass(frozen=True)
class Contrast:
    """A variant's score minus the score of the variant that it is compared with."""

    difference: float
    interval: tuple[float, float]
    """This 95% interval comes from a paired bootstrap over sentences, with the seeds held fixed."""
    p_sentences: float
    p_seeds: float | None
    """This p-value comes from a paired t-test over seeds, with the sentences held fixed."""


@dataclass(frozen=True)
class Measure:
    """One kind of score of a variant, over its seeds."""

    mean: float
    spread: float | None
    """This is the sample standard deviation over the seeds."""
    values: tuple[float, ...]
    contrast: Contrast | None


@dataclass(frozen=True)
class Result:
    """The scores and the cost of one variant of a study."""

    variant: str
    against: str | None
    runs: tuple[str, ...]
    checkpoints: tuple[str, ...]
    clean: Measure
    reprojected: Measure
    paper: Measure
    """`reprojected` and `paper` are the mean scores under attack, by those two protocols."""
    steps: float
    sentences: float
    """A run's cycles trained on this many sentences on average, not counting tuning."""
    ips: dict[str, float | None]
    """This maps each measure to its improvement per score over the base."""

    def measures(self) -> dict[str, Measure]:
        """Return the three measures by name."""
        return {"clean": self.clean, "reprojected": self.reprojected, "paper": self.paper}


class Summariser:
    """Turns the robustness reports of each variant, one per seed, into results."""

    def __init__(self, reports: Mapping[str, Sequence[Robustness]]) -> None:
        self._reports = reports
        self._resampled = cache(lambda analysis: list(analysis.resampled(RESAMPLES, 0)))

    def result(self, variant: str, against: str, runs: Sequence[Run]) -> Result:
        baseline = None if against == variant else against
        measures = {name: self._measure(name, variant, baseline) for name in MEASURES}
        gains = {name: measures[name].mean - fmean(self._scores(name, BASE)) for name in MEASURES}
        stages = [stage for run in runs for stage in open_store().stages(run.id).values()]
        mined = [c.trained_on or 0 for run in runs for c in run.cycles if c.failures is not None]
        sentences = sum(mined) / max(len(runs), 1)
        ips = {name: improvement_per_score(round(sentences), gains[name]) for name in MEASURES}
        return Result(
            variant=variant,
            against=baseline,
            runs=tuple(run.id for run in runs),
            checkpoints=tuple(report.checkpoint for report in self._reports[variant]),
            steps=sum(stage.get("steps", 0) for stage in stages) / max(len(runs), 1),
            sentences=sentences,
            ips=ips if sentences else dict.fromkeys(MEASURES),
            **measures,
        )

    def _measure(self, name: str, variant: str, baseline: str | None) -> Measure:
        values = self._scores(name, variant)
        spread, contrast = stdev(values) if len(values) > 1 else None, None
        if baseline is not None:
            others = self._scores(name, baseline)  # The base has one score for all seeds.
            observed = fmean(values) - fmean(others)
            both = zip(self._bootstrap(name, variant), self._bootstrap(name, baseline), strict=True)
            interval, p_value = bootstrap_test(observed, [a - b for a, b in both])
            paired = zip(values, others * len(values), strict=False)
            contrast = Contrast(observed, interval, p_value, t_test([a - b for a, b in paired]))
        return Measure(fmean(values), spread, tuple(values), contrast)

    def _scores(self, name: str, variant: str) -> list[float]:
        """Return the variant's score for each seed."""
        return [fmean(a.score.value for a in r.analyses(name)) for r in self._reports[variant]]

    def _bootstrap(self, name: str, variant: str) -> list[float]:
        """Return the variant's mean score on each resampling of the sentences."""
        samples = (self._resampled(a) for r in self._reports[variant] for a in r.analyses(name))
        return [*map(fmean, zip(*samples, strict=True))]


def t_test(differences: Sequence[float]) -> float | None:
    """Return the two-sided p-value for a mean difference of 0, or None if they do not vary."""
    from scipy.special import stdtr

    count = len(differences)
    if count < 2 or not (spread := stdev(differences)):
        return None
    return 2 * float(stdtr(count - 1, -abs(fmean(differences)) * count**0.5 / spread))
