"""Breaks a score down by error type and by sentence, and tests its significance."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from statistics import quantiles
from typing import Any

from gecp.corpora.corpus import Example
from gecp.corpora.scores import Counts, Verdict
from gecp.evaluation.protocols import Explains, Metric
from gecp.system.errors import GecpError

RESAMPLES = 1000
"""The default number of resamples in a bootstrap."""


@dataclass(frozen=True)
class SentenceReport:
    """One sentence, with a verdict on each edit that was proposed or missed."""

    id: str
    source: str
    hypothesis: str
    verdicts: tuple[Verdict, ...]


@dataclass(frozen=True)
class Comparison:
    """The result of a paired bootstrap test between two systems."""

    values: tuple[float, float]
    """The scores of the two systems."""
    difference: float
    """The first value minus the second."""
    interval: tuple[float, float]
    """The 95% interval of the difference."""
    p_value: float
    """The two-sided p-value: how often chance alone gives so large a difference."""

    def describe(self) -> str:
        """Say how the score moves from the second system to the first, and whether that counts."""
        (new, old), (low, high) = self.values, self.interval
        verdict = "a gain" if low > 0 else "a loss" if high < 0 else "no difference"
        return (
            f"{100 * old:.2f} to {100 * new:.2f}, {100 * self.difference:+.2f} "
            f"(95% interval {100 * low:+.2f} to {100 * high:+.2f}), which is {verdict}."
        )


class Analysis:
    """One system's output on one benchmark, with its score. `gecp.analyze` makes analyses.

    Args:
        metric: The metric, built on `examples`.
        examples: The gold examples.
        hypotheses: The system's output for each example.
        statistics: The metric's statistics for each sentence, if they have been measured already.

    Example:
        ```python
        ours, theirs = gecp.analyze("test.m2", "ours.txt", "theirs.txt")
        print(ours.score.value, ours.interval())
        print(ours.by_type())
        print(ours.compare(theirs).p_value)
        ```
    """

    def __init__(
        self,
        metric: Metric[Any],
        examples: Sequence[Example],
        hypotheses: Sequence[str],
        statistics: Sequence[Any] | None = None,
    ) -> None:
        self.hypotheses = hypotheses
        """The system's output for each example."""
        self.examples = examples
        """The gold examples that were scored."""
        self._metric = metric
        self._pairs = list(zip(examples, hypotheses, strict=True))
        self._statistics = statistics or metric.measure(hypotheses)
        self.score = metric.aggregate(self._statistics)
        """The score of the whole corpus."""

    def sentences(self) -> list[SentenceReport]:
        """List each sentence's true positives, false positives and false negatives.

        Returns:
            A report for each sentence, against the annotator that the metric chose for it.

        Raises:
            GecpError: The metric counts no edits, as GLEU does not.
        """
        if not isinstance(self._metric, Explains):
            raise GecpError(
                f"{self.score.metric} counts no edits, so it has no view by type or by sentence. "
                "Choose another --metric."
            )
        explained = zip(self._pairs, self._metric.explain(self._statistics), strict=True)
        return [
            SentenceReport(e.id, e.source, output, tuple(sorted(verdicts, key=lambda v: v[1:3])))
            for (e, output), verdicts in explained
        ]

    def by_type(self) -> dict[str, Counts]:
        """Count the edits by error type.

        Returns:
            The counts of each type, which also give its precision, recall and F0.5.

        Raises:
            GecpError: The metric counts no edits.
        """
        return self.counted(lambda verdict: verdict.type)

    def counted(self, key: Callable[[Verdict], str]) -> dict[str, Counts]:
        """Count the edits in groups of your choice.

        Args:
            key: A function that names the group of a verdict.

        Returns:
            The counts of each group, sorted by name.
        """
        seen = Counter((key(v), v.outcome) for report in self.sentences() for v in report.verdicts)
        groups = sorted({group for group, _ in seen})
        return {g: Counts(seen[g, "tp"], seen[g, "fp"], seen[g, "fn"]) for g in groups}

    def interval(self, resamples: int = RESAMPLES, seed: int = 0) -> tuple[float, float]:
        """Estimate the 95% confidence interval of the score by a bootstrap over sentences.

        Args:
            resamples: The number of resamples, at least 2.
            seed: The seed of the resampling.

        Returns:
            The lower and the upper bound.
        """
        return _percentile_interval(list(self.resampled(resamples, seed)))

    def compare(self, other: "Analysis", resamples: int = RESAMPLES, seed: int = 0) -> Comparison:
        """Test the difference from another system by a paired bootstrap.

        Args:
            other: The other system's analysis. Both are scored on the same resamples.
            resamples: The number of resamples, at least 2.
            seed: The seed of the resampling.

        Returns:
            This score minus the other's, with its 95% interval and its p-value.

        Raises:
            GecpError: The two analyses differ in their gold or their metric.
        """
        if list(self.examples) != list(other.examples) or self.score.metric != other.score.metric:
            raise GecpError("Only outputs on the same gold and metric can be compared.")
        both = zip(self.resampled(resamples, seed), other.resampled(resamples, seed), strict=True)
        differences = [first - second for first, second in both]
        observed = self.score.value - other.score.value
        values = self.score.value, other.score.value
        return Comparison(values, observed, *bootstrap_test(observed, differences))

    def resampled(self, resamples: int, seed: int) -> Iterator[float]:
        """Score bootstrap resamples of the sentences.

        Args:
            resamples: The number of resamples, at least 2.
            seed: The seed. With one seed, all analyses of a corpus draw the same sentences.

        Yields:
            The score of each resample.
        """
        if resamples < 2:
            raise GecpError(f"A bootstrap needs at least 2 resamples, not {resamples}.")
        rng = Random(seed)
        for _ in range(resamples):
            sample = rng.choices(self._statistics, k=len(self._statistics))
            yield self._metric.aggregate(sample).value


def bootstrap_test(observed: float, resampled: list[float]) -> tuple[tuple[float, float], float]:
    """Test a difference between scores against its bootstrap resamples.

    Args:
        observed: The difference on the whole corpus.
        resampled: The difference on each resample.

    Returns:
        The 95% interval of the difference, and its two-sided p-value.

    Example:
        >>> interval, p_value = bootstrap_test(0.02, [0.01, 0.02, 0.03] * 33)
        >>> p_value
        0.01
    """
    as_large = sum(abs(difference - observed) >= abs(observed) for difference in resampled)
    return _percentile_interval(resampled), (as_large + 1) / (len(resampled) + 1)


def _percentile_interval(values: list[float]) -> tuple[float, float]:
    cuts = quantiles(values, n=40, method="inclusive")
    return cuts[0], cuts[-1]
