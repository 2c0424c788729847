"""The base of the metrics that count edits, in which each sentence takes its best annotator."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gecp import Example, Score
from gecp.plugin import Counts, Verdict
from gecp.plugin.metrics import GoldEdit


class Tally(NamedTuple):
    """The counts and verdicts of one sentence against one annotator."""

    counts: Counts
    verdicts: Sequence[Verdict]

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> "Tally":
        outcomes = [verdict.outcome for verdict in verdicts]
        return cls(Counts(*map(outcomes.count, Counts._fields)), verdicts)


def verdict(outcome: str, source: Sequence[str], edit: GoldEdit) -> Verdict:
    return Verdict.at(outcome, source, edit.start, edit.end, edit.corrections[0], edit.type)


class EditMetric:
    name: str
    official = True
    """Whether to score exactly as the official scorer does, without `full_credit`."""

    def signature(self) -> str:
        raise NotImplementedError

    def rank_key(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        """Return the sort key of the running totals that one annotator would give."""
        raise NotImplementedError

    def units(self, edit: GoldEdit) -> Iterable[tuple[Hashable, GoldEdit]]:
        """Yield the units that an edit counts as, each with the key that it is matched on."""
        if edit.type != "UNK":  # Its correction is unknown.
            yield (edit.start, edit.end, "||".join(edit.corrections)), edit

    def full_credit(self, example: Example, words: Sequence[str]) -> list[Tally]:
        """Count all edits of each reference that the output equals as true positives.

        Against edits that gecp extracted, a metric may not find them itself: it may split them
        differently, and MaxMatch cannot find a move past three words.
        """
        source, tallies = example.source.split(), []
        for reference, gold in zip(example.references, example.gold or (), strict=True):
            if not self.official and reference.split() == words:
                known = (edit for edit in gold if edit.has_correction and words != source)
                made = (e for e in known if e.corrections[0].split() != source[e.start : e.end])
                units = (unit for edit in made for _, unit in self.units(edit))
                tallies.append(Tally.of([verdict("tp", source, unit) for unit in units]))
        return tallies

    def aggregate(self, statistics: Sequence[Sequence[Tally]]) -> Score:
        chosen = [tally.counts for tally in self._chosen(statistics)]
        total = Counts(*map(sum, zip(*chosen, strict=True)))
        return Score(self.name, total.f05, total, f"{self.name}|beta:0.5|{self.signature()}")

    def explain(self, statistics: Sequence[Sequence[Tally]]) -> list[Sequence[Verdict]]:
        return [tally.verdicts for tally in self._chosen(statistics)]

    def _chosen(self, statistics: Sequence[Sequence[Tally]]) -> Iterator[Tally]:
        """Choose each sentence's annotator.

        The choice depends on all earlier sentences, so the scores of shards cannot be summed.
        """
        tp = fp = fn = 0

        def rank_key(tally: Tally) -> tuple[float, ...]:
            return self.rank_key(tp + tally.counts.tp, fp + tally.counts.fp, fn + tally.counts.fn)

        for tallies in statistics:
            best = tallies[0] if len(tallies) == 1 else max(tallies, key=rank_key)
            tp, fp, fn = tp + best.counts.tp, fp + best.counts.fp, fn + best.counts.fn
            yield best
