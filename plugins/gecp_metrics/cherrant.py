"""The ChERRANT metric (Zhang et al. 2022), by character."""

import re
from collections.abc import Sequence

from opencc import OpenCC

from gecp.corpus import Example, GoldEdit
from gecp.formats.records import NO_ERROR
from gecp.gold import as_gold
from gecp.toolkit import Toolkit
from gecp_metrics.spans import SpanMetric
from gecp_metrics.tallies import Tally

_TOKEN = re.compile(r"\[缺失成分\]|\S")  # MuCGEC's mark for a missing part is one token


class Cherrant(SpanMetric):
    name = "cherrant"

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._kit = toolkit.preferring("cherrant")
        self._simplify = OpenCC("t2s").convert
        # Gold edits over words cannot be compared with edits over characters.
        given = all(e.gold is not None and e.source.split() == _tokens(e.source) for e in gold)
        self._gold = list(gold if given else map(self._annotated, gold))
        self._edits = "gold" if given else "aligned"

    def signature(self) -> str:
        return f"align:{self._kit.aligner_signature}|edits:{self._edits}|tok:characters"

    def measure(self, hypotheses: Sequence[str]) -> list[list[Tally]]:
        return [
            self.tallies(example, self._pooled_edits(example.source.split(), hypothesis))
            for example, hypothesis in zip(self._gold, hypotheses, strict=True)
        ]

    def _annotated(self, example: Example) -> Example:
        source = _tokens(example.source)
        gold = tuple(self._pooled_edits(source, reference) for reference in example.references)
        return Example(example.id, " ".join(source), example.references, True, gold)

    def _pooled_edits(self, source: list[str], target: str) -> tuple[GoldEdit, ...]:
        """The edits of every cheapest alignment, repeats included. Only targets are simplified."""
        target = self._simplify("".join(target.split()))
        if target == NO_ERROR:
            return ()
        aligner, words = self._kit.aligner, _tokens(target)
        alternatives = getattr(aligner, "alternatives", lambda *pair: [aligner.align(*pair)])
        return as_gold(edit for edits in alternatives(source, words) for edit in edits)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall("".join(text.split()))
