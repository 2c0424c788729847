"""The M2 metric."""

from collections.abc import Sequence

from gecp.corpus import Example
from gecp.gold import HypothesisTokenizer, with_gold
from gecp.scores import Counts, Score
from gecp.toolkit import Toolkit
from gecp_metrics.lattice import build_lattice
from gecp_metrics.maxmatch import MAX_UNCHANGED, best_edits, match_edits


class M2:
    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._gold = [with_gold(example, toolkit) for example in gold]
        self._tokenizer = HypothesisTokenizer(gold, toolkit)
        self._edits = "gold" if gold[0].gold is not None else toolkit.aligner_name

    def measure(self, hypotheses: Sequence[str]) -> list[list[Counts]]:
        """For each sentence, the counts against each annotator."""
        split = self._tokenizer.split(hypotheses)
        return [_counts(example, words) for example, words in zip(self._gold, split, strict=True)]

    def aggregate(self, statistics: Sequence[Sequence[Counts]]) -> Score:
        """Each sentence takes the annotator that suits the running total best."""
        total = Counts()

        def merit(counts: Counts) -> tuple[float, int, float]:
            tp, fp, fn = total.tp + counts.tp, total.fp + counts.fp, total.fn + counts.fn
            weight = tp + fp + 0.25 * (tp + fn)
            return 1.25 * tp / weight if weight else 1.0, tp, -weight

        for annotators in statistics:
            tp, fp, fn = max(annotators, key=merit)
            total = Counts(total.tp + tp, total.fp + fp, total.fn + fn)
        signature = f"m2|beta:0.5|unchanged:{MAX_UNCHANGED}|edits:{self._edits}"
        return Score("m2", total.f05, total, f"{signature}|{self._tokenizer.signature}")


def _counts(example: Example, hypothesis: list[str]) -> list[Counts]:
    source, annotators = example.source.split(), example.gold or ()
    if source == hypothesis:
        return [Counts(0, 0, len(gold)) for gold in annotators]
    lattice = build_lattice(source, hypothesis)
    counts = []
    for gold in annotators:
        edits = best_edits(source, hypothesis, lattice, gold)
        correct = len(match_edits(edits, gold))
        counts.append(Counts(correct, len(edits) - correct, len(gold) - correct))
    return counts
