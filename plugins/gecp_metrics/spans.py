"""Metrics that align the output with its source and compare edits, as `errant_compare` does."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from gecp import Example, ScoredWord
from gecp.plugin import Counts, Toolkit, Verdict
from gecp.plugin.metrics import (
    GoldEdit,
    HypothesisTokenizer,
    add_gold_edits,
    has_annotator_edits,
    to_gold_edits,
)
from gecp_metrics.tallies import EditMetric, Tally, made_in_full

_FLAGS = "tok:flags"
_OFFICIAL_TYPE = re.compile(r"[MRU]:[A-Z:]+|[MRSW]|UNK")  # ERRANT's and ChERRANT's


class SpanMetric(EditMetric):
    def merit(self, tp: int, fp: int, fn: int) -> tuple[float, ...]:
        return round(Counts(tp, fp, fn).f05, 4), tp, -fp, -fn

    def marks(self, edit: GoldEdit) -> Iterable[tuple[Hashable, GoldEdit]]:
        """What an edit counts as, each with the key that it is matched on."""
        if edit.type != "UNK":  # nobody knows its correction
            yield (edit.start, edit.end, "||".join(edit.corrections)), edit

    def tallies(self, example: Example, edits: Sequence[GoldEdit]) -> list[Tally]:
        """Hits and misses have the gold's types, and false alarms the aligner's."""
        source = example.source.split()

        def verdict(outcome: str, edit: GoldEdit) -> Verdict:
            return Verdict.at(outcome, source, edit.start, edit.end, edit.corrections[0], edit.type)

        made = [mark for edit in edits for mark in self.marks(edit)]
        made_keys = {key for key, _ in made}
        tallies = []
        for gold in example.gold or ():
            wanted = [mark for edit in gold for mark in self.marks(edit)]
            wanted_keys = {key for key, _ in wanted}
            verdicts = [verdict("tp" if key in made_keys else "fn", edit) for key, edit in wanted]
            verdicts += [verdict("fp", edit) for key, edit in made if key not in wanted_keys]
            tallies.append(Tally.of(verdicts))
        return tallies


def has_official_types(gold: Sequence[Example]) -> bool:
    """Whether the gold edits are typed as ERRANT or ChERRANT types its own."""
    edits = (edit for example in gold for own in example.gold or () for edit in own)
    return all(_OFFICIAL_TYPE.fullmatch(edit.type) for edit in edits)


class _TokenMetric(SpanMetric):
    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._kit = toolkit
        # Edits match only if they are split alike, so gecp's own are made again by this aligner.
        is_given = has_annotator_edits(gold, toolkit)
        self._gold = add_gold_edits(
            gold if is_given else [replace(e, gold=None) for e in gold], toolkit
        )
        self._official = is_given and has_official_types(gold)
        self._tokenizer = HypothesisTokenizer(gold, toolkit, is_given)
        self._edits = "gold" if is_given else "aligned"

    def signature(self) -> str:
        aligner = self._kit.aligner_signature
        return f"align:{aligner}|edits:{self._edits}|{self._tokenizer.signature}"

    def measure(self, hypotheses: Sequence[str]) -> list[list[Tally]]:
        sources = [example.source.split() for example in self._gold]
        pairs = list(zip(sources, self._tokenizer.split(hypotheses), strict=True))
        found = zip(self._gold, pairs, self._kit.align_all(pairs), strict=True)
        return [
            self._full_credit(example, words) or self.tallies(example, to_gold_edits(edits))
            for example, (_, words), edits in found
        ]

    def _full_credit(self, example: Example, words: list[str]) -> list[Tally]:
        """An output that equals a reference has made its edits, however they were split."""
        made = () if self._official else made_in_full(example, words)
        return [self.tallies(replace(example, gold=((*own,),)), own)[0] for own in made]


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
        """Statistics for a detector's flagged words, which need not be the gold's tokens."""
        self._tokenizer.signature = _FLAGS
        found = []
        for text, example, words in zip(self._sources, self._gold, flags, strict=True):
            # Both splits hold the same characters, but for white space.
            owners = [n for n, token in enumerate(example.source.split()) for _ in token]
            before = [0, *accumulate(not character.isspace() for character in text)]
            tokens = {n for w in words for n in owners[before[w.start] : before[w.end]]}
            edits = [GoldEdit(n, n + 1, ("",), "flagged") for n in sorted(tokens)]
            found.append(self.tallies(example, edits))
        return found

    def marks(self, edit: GoldEdit) -> Iterable[tuple[Hashable, GoldEdit]]:
        """Each token of the edit. An insertion marks the token after it."""
        for token in range(edit.start, max(edit.end, edit.start + 1)):
            yield token, edit._replace(start=token, end=token + 1)
