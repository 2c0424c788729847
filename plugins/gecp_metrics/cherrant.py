"""The ChERRANT metric (Zhang et al. 2022), by character."""

import re
from collections.abc import Callable, Sequence

from opencc import OpenCC

from gecp import Example
from gecp.plugin import Toolkit, log
from gecp.plugin.metrics import NO_ERROR, GoldEdit, has_annotator_edits, to_gold_edits
from gecp_metrics.spans import SpanMetric, has_official_types
from gecp_metrics.tallies import Tally

_TOKEN = re.compile(r"\[缺失成分\]|\S")  # MuCGEC's mark for a missing part is one token
_STRAY = 0.01  # ChERRANT's own gold is simplified, though this share of its sources may not be.


class Cherrant(SpanMetric):
    name = "cherrant"

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._kit = toolkit.preferring("cherrant")
        # Gold edits over words cannot be compared with edits over characters.
        given = all(e.gold is not None and e.source.split() == _tokens(e.source) for e in gold)
        given = (
            given
            and has_official_types(gold)
            and has_annotator_edits(gold, toolkit, self._kit.aligner)
        )
        self._simplify = _simplifier(gold, given)
        self._gold = list(gold if given else map(self._annotated, gold))
        self._edits = "gold" if given else "aligned"

    def signature(self) -> str:
        mode = "|no_simplified" * (self._simplify is str)
        return f"align:{self._kit.aligner_signature}|edits:{self._edits}|tok:characters{mode}"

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
        return to_gold_edits(edit for edits in alternatives(source, words) for edit in edits)


def _simplifier(gold: Sequence[Example], is_given: bool) -> Callable[[str], str]:
    """ChERRANT simplifies outputs and references but not sources, so a traditional character in a
    source counts as corrected by any output. Its mode --no_simplified converts nothing."""
    simplify: Callable[[str], str] = OpenCC("t2s").convert
    sources = ("".join(example.source.split()) for example in gold)
    traditional = sum(simplify(source) != source for source in sources)
    corrections = (e.corrections[0] for x in gold for own in x.gold or () for e in own)
    is_unconverted = is_given and any(simplify(text) != text for text in corrections)
    if traditional <= _STRAY * len(gold) * is_given and not is_unconverted:
        return simplify
    log.info(
        f"The gold has traditional characters, in {traditional:,} source(s), so ChERRANT runs as "
        "with --no_simplified: it converts neither outputs nor references."
    )
    return str


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall("".join(text.split()))
