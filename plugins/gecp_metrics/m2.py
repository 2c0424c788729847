"""The M2 metric."""

from collections.abc import Iterator, Sequence

from gecp import Example
from gecp.plugin import TokenEdit, Toolkit, Verdict
from gecp.plugin.metrics import GoldEdit, HypothesisTokenizer, add_gold_edits, has_annotator_edits
from gecp_metrics.maxmatch import MAX_UNCHANGED, best_edits, match_edits
from gecp_metrics.tallies import EditMetric, Tally

_UNTYPED = "(no gold edit)"


class M2(EditMetric):
    name = "m2"

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._gold = add_gold_edits(gold, toolkit)
        self._kit = toolkit
        self.official = has_annotator_edits(gold, toolkit)
        self._tokenizer = HypothesisTokenizer(gold, toolkit, self.official)
        self._edits = "gold" if gold[0].gold is not None else toolkit.aligner_signature

    def signature(self) -> str:
        return f"unchanged:{MAX_UNCHANGED}|edits:{self._edits}|{self._tokenizer.signature}"

    def rank_key(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        weight = tp + fp + 0.25 * (tp + fn)
        return 1.25 * tp / weight if weight else 1.0, tp, -weight

    def measure(self, hypotheses: Sequence[str]) -> list[list[Tally]]:
        split = self._tokenizer.split(hypotheses)
        pairs = zip(self._gold, split, strict=True)
        return [self.full_credit(gold, words) or _tallies(gold, words) for gold, words in pairs]

    def explain(self, statistics: Sequence[Sequence[Tally]]) -> list[Sequence[Verdict]]:
        """The aligner types the remaining false positives only now, since a score needs no type."""
        explained = zip(self._gold, super().explain(statistics), strict=True)
        return [tuple(self._typed(gold, v) for v in verdicts) for gold, verdicts in explained]

    def _typed(self, example: Example, verdict: Verdict) -> Verdict:
        if verdict.type != _UNTYPED:
            return verdict
        words = example.source.split()
        target = [*words[: verdict.start], *verdict.correction.split(), *words[verdict.end :]]
        edits = self._kit.aligner.align(words, target)
        if self._edits == "gold":  # An annotator's types are as fine as the language's.
            edits = self._kit.language.classify(words, edits)
        return verdict._replace(type=edits[0].type) if edits else verdict


def _tallies(example: Example, hypothesis: list[str]) -> list[Tally]:
    source, golds = example.source.split(), example.gold or ()
    tallies = []
    for gold, edits in zip(golds, best_edits(source, hypothesis, golds), strict=True):
        tally = Tally.of(list(_verdicts(source, edits, gold)))
        # An edit that stands twice in the gold is two true positives for one proposal.
        counts = tally.counts._replace(fp=len(edits) - tally.counts.tp)
        tallies.append(Tally(counts, tally.verdicts))
    return tallies


def _verdicts(
    source: Sequence[str], edits: Sequence[TokenEdit], gold: Sequence[GoldEdit]
) -> Iterator[Verdict]:
    matched = match_edits(edits, gold)
    for rank, expected in enumerate(gold):
        text = " ".join(edits[matched[rank]].words) if rank in matched else expected.corrections[0]
        outcome = "tp" if rank in matched else "fn"
        yield Verdict.at(outcome, source, expected.start, expected.end, text, expected.type)
    for index, edit in enumerate(edits):
        if index not in matched.values():
            # M2 does not type a system's edits, so a false positive takes the gold type there.
            touched = (
                expected.type
                for expected in gold
                if (expected.start < edit.end and edit.start < expected.end)
                or expected.start == edit.start == expected.end == edit.end
            )
            text = " ".join(edit.words)
            yield Verdict.at("fp", source, edit.start, edit.end, text, next(touched, _UNTYPED))
