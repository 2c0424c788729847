"""Scores a checkpoint at several thresholds. Nothing is recorded, so no ranking changes."""

from dataclasses import dataclass, replace

from gecp.corpora.corpus import Corpus
from gecp.corpora.scores import Score
from gecp.evaluation.benchmark import Benchmark
from gecp.evaluation.false_alarms import CleanText
from gecp.evaluation.outputs import OutputCache

THRESHOLDS = tuple(tenths / 10 for tenths in range(1, 10))


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    score: Score
    changed: float
    """The share of the clean sentences that are changed."""


def sweep_thresholds(
    outputs: OutputCache, benchmark: Benchmark, clean: Corpus | None
) -> list[OperatingPoint]:
    """Without `clean`, the first reference of each sentence serves as clean text."""
    references = (replace(e, source=e.references[0]) for e in benchmark.annotated if e.references)
    text = CleanText(clean or Corpus.of("the references", references))

    def point(threshold: float) -> OperatingPoint:
        corrected = outputs.on(benchmark.annotated, f"At {threshold}", threshold).outputs
        kept = outputs.on(text.examples, f"At {threshold}, {text.corpus.name}", threshold).outputs
        return OperatingPoint(threshold, benchmark.scored(corrected).score, text.score(kept).value)

    return [*map(point, sorted({*THRESHOLDS, outputs.checkpoint.manifest.threshold}))]
