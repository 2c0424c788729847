"""What the metrics that count edits share: each sentence takes its most suitable annotator."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gecp import Example, Score
from gecp.plugin import Counts, Verdict
from gecp.plugin.metrics import UNCORRECTED, GoldEdit


class Tally(NamedTuple):
    """One sentence against one annotator."""

    counts: Counts
    verdicts: Sequence[Verdict]

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> "Tally":
        outcomes = [verdict.outcome for verdict in verdicts]
        return cls(Counts(*map(outcomes.count, Counts._fields)), verdicts)


def made_in_full(example: Example, words: Sequence[str]) -> list[list[GoldEdit]]:
    """For each reference that an output equals, the edits by which it changes the source."""
    source = example.source.split()
    return [
        [
            edit
            for edit in edits
            if edit.type not in UNCORRECTED
            and edit.corrections[0].split() != source[edit.start : edit.end]
            and words != source
        ]
        for reference, edits in zip(example.references, example.gold or (), strict=True)
        if reference.split() == words
    ]


class EditMetric:
    name: str

    def signature(self) -> str:
        raise NotImplementedError

    def merit(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        """Ranks the running totals that a sentence's annotators would give."""
        raise NotImplementedError

    def aggregate(self, statistics: Sequence[Sequence[Tally]]) -> Score:
        chosen = [tally.counts for tally in self._chosen(statistics)]
        total = Counts(*map(sum, zip(*chosen, strict=True)))
        return Score(self.name, total.f05, total, f"{self.name}|beta:0.5|{self.signature()}")

    def explain(self, statistics: Sequence[Sequence[Tally]]) -> list[Sequence[Verdict]]:
        return [tally.verdicts for tally in self._chosen(statistics)]

    def _chosen(self, statistics: Sequence[Sequence[Tally]]) -> Iterator[Tally]:
        """The choice depends on all earlier sentences, so scores of shards cannot be summed."""
        tp = fp = fn = 0

        def merit(tally: Tally) -> tuple[float, ...]:
            return self.merit(tp + tally.counts.tp, fp + tally.counts.fp, fn + tally.counts.fn)

        for tallies in statistics:
            best = tallies[0] if len(tallies) == 1 else max(tallies, key=merit)
            tp, fp, fn = tp + best.counts.tp, fp + best.counts.fp, fn + best.counts.fn
            yield best
