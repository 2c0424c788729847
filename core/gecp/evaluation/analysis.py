"""What lies behind a score: error types, single sentences, and how sure it is."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from statistics import quantiles
from typing import Any

from gecp.corpora.corpus import Example
from gecp.corpora.scores import Counts, Verdict
from gecp.evaluation.protocols import Metric
from gecp.system.errors import GecpError

RESAMPLES = 1000


@dataclass(frozen=True)
class SentenceReport:
    id: str
    source: str
    hypothesis: str
    verdicts: tuple[Verdict, ...]


@dataclass(frozen=True)
class Comparison:
    values: tuple[float, float]
    difference: float
    """The first value minus the second."""
    interval: tuple[float, float]
    """The 95% interval of the difference."""
    p_value: float
    """Two-sided: how often chance alone gives so large a difference."""


class Analysis:
    """One system's output on one benchmark."""

    def __init__(
        self,
        metric: Metric[Any],
        examples: Sequence[Example],
        hypotheses: Sequence[str],
        statistics: Sequence[Any] | None = None,
    ) -> None:
        self.hypotheses = hypotheses
        self.examples = examples
        self._metric = metric
        self._pairs = list(zip(examples, hypotheses, strict=True))
        self._statistics = statistics or metric.measure(hypotheses)
        self.score = metric.aggregate(self._statistics)

    def sentences(self) -> list[SentenceReport]:
        """Each sentence's hits, false alarms and misses, against the annotator that counted."""
        explain = getattr(self._metric, "explain", None)
        if explain is None:
            raise GecpError(
                f"{self.score.metric} counts no edits, so it has no view by type or by sentence. "
                "Choose another --metric."
            )
        return [
            SentenceReport(e.id, e.source, output, tuple(sorted(found, key=lambda v: v[1:3])))
            for (e, output), found in zip(self._pairs, explain(self._statistics), strict=True)
        ]

    def by_type(self) -> dict[str, Counts]:
        return self.counted(lambda verdict: verdict.type)

    def counted(self, key: Callable[[Verdict], str]) -> dict[str, Counts]:
        seen = Counter((key(v), v.outcome) for report in self.sentences() for v in report.verdicts)
        types = sorted({kind for kind, _ in seen})
        return {
            kind: Counts(*(seen[kind, outcome] for outcome in Counts._fields)) for kind in types
        }

    def interval(self, resamples: int = RESAMPLES, seed: int = 0) -> tuple[float, float]:
        """The 95% bootstrap interval of the score, over sentences."""
        return _middle(list(self.resampled(resamples, seed)))

    def compare(self, other: "Analysis", resamples: int = RESAMPLES, seed: int = 0) -> Comparison:
        """A paired bootstrap test: both systems are scored on the same resamples."""
        same_gold = [e for e, _ in self._pairs] == [e for e, _ in other._pairs]
        if not same_gold or self.score.metric != other.score.metric:
            raise GecpError("Only outputs on the same gold and metric can be compared.")
        both = zip(self.resampled(resamples, seed), other.resampled(resamples, seed), strict=True)
        differences = [first - second for first, second in both]
        observed = self.score.value - other.score.value
        values = self.score.value, other.score.value
        return Comparison(values, observed, *bootstrap_test(observed, differences))

    def resampled(self, resamples: int, seed: int) -> Iterator[float]:
        if resamples < 2:
            raise GecpError(f"A bootstrap needs at least 2 resamples, not {resamples}.")
        rng = Random(seed)
        for _ in range(resamples):
            sample = rng.choices(self._statistics, k=len(self._statistics))
            yield self._metric.aggregate(sample).value


def bootstrap_test(observed: float, resampled: list[float]) -> tuple[tuple[float, float], float]:
    """A difference's 95% interval and p-value."""
    as_large = sum(abs(difference - observed) >= abs(observed) for difference in resampled)
    return _middle(resampled), (as_large + 1) / (len(resampled) + 1)


def _middle(values: list[float]) -> tuple[float, float]:
    cuts = quantiles(values, n=40, method="inclusive")
    return cuts[0], cuts[-1]
