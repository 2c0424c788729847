"""What became of the dev set's errors from one checkpoint to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

from gecp.corpora.scores import Verdict
from gecp.evaluation.analysis import Analysis
from gecp.text.edits import TokenEdit
from gecp.text.toolkit import Toolkit

OPERATIONS = "missing", "replaced", "unnecessary"

Marked = list[tuple[str, str]]
"""A text in pieces, each with its mark: `del`, `ins` or nothing."""


@dataclass(frozen=True)
class Change:
    """A sentence with more or fewer faults than before. Each text is marked against the source."""

    reference: Marked
    before: Marked
    after: Marked


def operation(verdict: Verdict) -> str:
    """ERRANT's operation tier, which Figure 6 of the CSA paper plots."""
    if verdict.start == verdict.end:
        return "missing"
    return "replaced" if verdict.correction.strip() else "unnecessary"


def error_type(verdict: Verdict) -> str:
    """Without the operation: `M:DET` and `U:DET` are both `DET`."""
    tier, _, rest = verdict.type.partition(":")
    return rest if rest and tier in ("M", "R", "U") else verdict.type


def changes(before: Analysis, after: Analysis, kit: Toolkit) -> tuple[list[Change], list[Change]]:
    """The sentences that were fixed and those that were broken, the clearest first: those that are
    wholly right on one side, and the short."""
    found: tuple[list[tuple[tuple[int, int], Change]], ...] = [], []
    for example, old, new in zip(
        after.examples, before.sentences(), after.sentences(), strict=True
    ):
        faults = [sum(v.outcome != "tp" for v in own.verdicts) for own in (old, new)]
        if faults[0] != faults[1] and old.hypothesis != new.hypothesis:
            source = kit.words(example.source, example.tokenized)
            texts = example.references[0], old.hypothesis, new.hypothesis
            marked = (_marked(source, kit.words(text, example.tokenized), kit) for text in texts)
            found[faults[1] > faults[0]].append(((min(faults), len(source)), Change(*marked)))
    fixed, broken = ([change for _, change in sorted(own, key=lambda c: c[0])] for own in found)
    return fixed, broken


def _marked(source: Sequence[str], target: Sequence[str], kit: Toolkit) -> Marked:
    pieces, at, join = [], 0, (" " * kit.language.spaced).join
    for edit in [*kit.aligner.align(source, target), TokenEdit(len(source), len(source), ())]:
        pieces += [
            ("", join(source[at : edit.start])),
            ("del", join(source[edit.start : edit.end])),
        ]
        pieces.append(("ins", join(edit.words)))
        at = edit.end
    return [(mark, text) for mark, text in pieces if text]
