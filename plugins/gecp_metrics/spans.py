"""Metrics that align the output with its source and compare edits, as `errant_compare` does."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from gecp import Example, ScoredWord
from gecp.plugin import Counts, Toolkit
from gecp.plugin.metrics import GoldEdit, HypothesisTokenizer, add_gold_edits, has_annotator_edits
from gecp_metrics.tallies import EditMetric, Tally, verdict

_FLAGS = "tok:flags"
_OFFICIAL_TYPE = re.compile(r"[MRU]:[A-Z:]+|[MRSW]|UNK")  # ERRANT's and ChERRANT's


class SpanMetric(EditMetric):
    def rank_key(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        return round(Counts(tp, fp, fn).f05, 4), tp, -fp, -fn

    def tallies(self, example: Example, edits: Sequence[GoldEdit]) -> list[Tally]:
        """Compare edits with each annotator's. Only false positives keep the aligner's types."""
        source, tallies = example.source.split(), []
        made = [unit for edit in edits for unit in self.units(edit)]
        made_keys = {key for key, _ in made}
        for gold in example.gold or ():
            wanted = [unit for edit in gold for unit in self.units(edit)]
            wanted_keys = {key for key, _ in wanted}
            verdicts = [verdict("tp" if key in made_keys else "fn", source, e) for key, e in wanted]
            verdicts += [verdict("fp", source, e) for key, e in made if key not in wanted_keys]
            tallies.append(Tally.of(verdicts))
        return tallies


def has_official_types(gold: Sequence[Example]) -> bool:
    """Whether all gold edits have ERRANT's or ChERRANT's error types."""
    edits = (edit for example in gold for annotation in example.gold or () for edit in annotation)
    return all(_OFFICIAL_TYPE.fullmatch(edit.type) for edit in edits)


class _TokenMetric(SpanMetric):
    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._kit = toolkit
        # Edits match only if they are split alike, so extracted edits are extracted again here.
        is_given = has_annotator_edits(gold, toolkit)
        examples = gold if is_given else [replace(e, gold=None) for e in gold]
        self._gold = add_gold_edits(examples, toolkit)
        self.official = is_given and has_official_types(gold)
        self._tokenizer = HypothesisTokenizer(gold, toolkit, is_given)
        self._edits = "gold" if is_given else "aligned"

    def signature(self) -> str:
        aligner = self._kit.aligner_signature
        return f"align:{aligner}|edits:{self._edits}|{self._tokenizer.signature}"

    def measure(self, hypotheses: Sequence[str]) -> list[list[Tally]]:
        sources = [example.source.split() for example in self._gold]
        pairs = list(zip(sources, self._tokenizer.split(hypotheses), strict=True))
        aligned = zip(self._gold, pairs, self._kit.align_all(pairs), strict=True)
        return [
            self.full_credit(example, words) or self.tallies(example, GoldEdit.from_edits(edits))
            for example, (_, words), edits in aligned
        ]


class Errant(_TokenMetric):
    name = "errant"

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        super().__init__(gold, toolkit.preferring("errant"))


class Detection(_TokenMetric):
    name = "detection"

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        super().__init__(gold, toolkit.preferring(toolkit.language.scoring_aligner))
        self._sources = [example.source for example in gold]

    def signature(self) -> str:
        if self._tokenizer.signature == _FLAGS and self._edits == "gold":
            return f"edits:gold|{_FLAGS}"  # Nothing was aligned, so no aligner need be installed.
        return super().signature()

    def measure_flags(self, flags: Sequence[Sequence[ScoredWord]]) -> list[list[Tally]]:
        """Measure a detector's flagged words, which need not be the gold's tokens."""
        self._tokenizer.signature = _FLAGS
        statistics = []
        for text, example, words in zip(self._sources, self._gold, flags, strict=True):
            # Both splits hold the same characters, but for white space.
            owners = [n for n, token in enumerate(example.source.split()) for _ in token]
            before = [0, *accumulate(not character.isspace() for character in text)]
            tokens = {n for w in words for n in owners[before[w.start] : before[w.end]]}
            edits = [GoldEdit(n, n + 1, ("",), "flagged") for n in sorted(tokens)]
            statistics.append(self.tallies(example, edits))
        return statistics

    def units(self, edit: GoldEdit) -> Iterable[tuple[Hashable, GoldEdit]]:
        """Yield each token of the edit. An insertion marks the token after it."""
        for token in range(edit.start, max(edit.end, edit.start + 1)):
            yield token, edit._replace(start=token, end=token + 1)
