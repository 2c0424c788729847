"""The ChERRANT metric (Zhang et al. 2022), by character."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

from opencc import OpenCC

from gecp import Example
from gecp.plugin import Toolkit, log
from gecp.plugin.metrics import GoldEdit, has_annotator_edits
from gecp.plugin.text import MultiAligner
from gecp_metrics.spans import SpanMetric, has_official_types
from gecp_metrics.tallies import Tally

_TOKEN = re.compile(r"\[缺失成分\]|\S")  # MuCGEC's mark for a missing part is one token
_MAX_TRADITIONAL = 0.01  # In simplified gold, this share of the sources may still be traditional.


class Cherrant(SpanMetric):
    name = "cherrant"

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None:
        self._kit = toolkit.preferring("cherrant")
        # Gold edits over words cannot be compared with edits over characters.
        given = all(e.gold is not None and e.source.split() == _tokens(e.source) for e in gold)
        given = given and has_official_types(gold)
        given = given and has_annotator_edits(gold, toolkit, self._kit.aligner)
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
        """Pool the edits of all cheapest alignments, with repeats. The target is simplified."""
        target = self._simplify("".join(target.split()))
        if target == "没有错误":  # ChERRANT reads "no error" as an unchanged sentence.
            return ()
        aligner, words = self._kit.aligner, _tokens(target)
        if isinstance(aligner, MultiAligner):
            return GoldEdit.from_edits(chain.from_iterable(aligner.alternatives(source, words)))
        return GoldEdit.from_edits(aligner.align(source, words))


def _simplifier(gold: Sequence[Example], is_given: bool) -> Callable[[str], str]:
    """Choose the conversion for outputs and references.

    ChERRANT simplifies outputs and references but not sources, so a traditional character in a
    source counts as corrected by any output. Its mode `--no_simplified` converts nothing.
    """
    simplify: Callable[[str], str] = OpenCC("t2s").convert
    sources = ("".join(example.source.split()) for example in gold)
    traditional = sum(simplify(source) != source for source in sources)
    corrections = (e.corrections[0] for x in gold for edits in x.gold or () for e in edits)
    is_unconverted = is_given and any(simplify(text) != text for text in corrections)
    if traditional <= _MAX_TRADITIONAL * len(gold) * is_given and not is_unconverted:
        return simplify
    log.info(
        f"The gold has traditional characters, in {traditional:,} source(s), so ChERRANT runs as "
        "with --no_simplified: it converts neither outputs nor references."
    )
    return str


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall("".join(text.split()))
