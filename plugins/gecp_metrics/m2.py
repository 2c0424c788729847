"""The M2 metric."""

from collections.abc import Iterator, Sequence

from gecp import Example
from gecp.plugin import TokenEdit, Toolkit, Verdict
from gecp.plugin.metrics import GoldEdit, HypothesisTokenizer, add_gold_edits, has_annotator_edits
from gecp_metrics.maxmatch import MAX_UNCHANGED, best_edits, match_edits
from gecp_metrics.tallies import EditMetric, Tally, made_in_full

UNTYPED = "(no gold edit)"


class M2(EditMetric):
    name = "m2"

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._gold = add_gold_edits(gold, toolkit)
        self._official = has_annotator_edits(gold, toolkit)
        self._tokenizer = HypothesisTokenizer(gold, toolkit, self._official)
        self._edits = "gold" if gold[0].gold is not None else toolkit.aligner_signature

    def signature(self) -> str:
        return f"unchanged:{MAX_UNCHANGED}|edits:{self._edits}|{self._tokenizer.signature}"

    def merit(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        weight = tp + fp + 0.25 * (tp + fn)
        return 1.25 * tp / weight if weight else 1.0, tp, -weight

    def measure(self, hypotheses: Sequence[str]) -> list[list[Tally]]:
        split = self._tokenizer.split(hypotheses)
        return [
            ([] if self._official else _full_credit(example, words)) or _tallies(example, words)
            for example, words in zip(self._gold, split, strict=True)
        ]


def _full_credit(example: Example, hypothesis: list[str]) -> list[Tally]:
    """MaxMatch cannot find every edit that an aligner makes, such as a move past three words. So
    against gecp's own edits, an output that equals a reference has made all of them."""
    source = example.source.split()
    return [
        Tally.of([Verdict.at("tp", source, e.start, e.end, e.corrections[0], e.type) for e in own])
        for own in made_in_full(example, hypothesis)
    ]


def _tallies(example: Example, hypothesis: list[str]) -> list[Tally]:
    source, golds = example.source.split(), example.gold or ()
    tallies = []
    for gold, edits in zip(golds, best_edits(source, hypothesis, golds), strict=True):
        tally = Tally.of(list(_verdicts(source, edits, gold)))
        # An edit that stands twice in the gold is two hits for one proposal.
        tallies.append(
            tally._replace(counts=tally.counts._replace(fp=len(edits) - tally.counts.tp))
        )
    return tallies


def _verdicts(
    source: Sequence[str], edits: Sequence[TokenEdit], gold: Sequence[GoldEdit]
) -> Iterator[Verdict]:
    found = match_edits(edits, gold)
    for rank, wanted in enumerate(gold):
        text = " ".join(edits[found[rank]].words) if rank in found else wanted.corrections[0]
        outcome = "tp" if rank in found else "fn"
        yield Verdict.at(outcome, source, wanted.start, wanted.end, text, wanted.type)
    for index, edit in enumerate(edits):
        if index not in found.values():
            # M2 does not type a system's edits, so a false alarm takes the type of its place.
            touched = (
                wanted.type
                for wanted in gold
                if (wanted.start < edit.end and edit.start < wanted.end)
                or wanted.start == edit.start == wanted.end == edit.end
            )
            text = " ".join(edit.words)
            yield Verdict.at("fp", source, edit.start, edit.end, text, next(touched, UNTYPED))
