"""Finds how the errors on the dev set changed from one checkpoint to another."""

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
    """A sentence with more or fewer errors than before. Each text is marked against the source."""

    reference: Marked
    before: Marked
    after: Marked


def operation(verdict: Verdict) -> str:
    """Return ERRANT's operation tier, which Figure 6 of the CSA paper plots."""
    if verdict.start == verdict.end:
        return "missing"
    return "replaced" if verdict.correction.strip() else "unnecessary"


def error_type(verdict: Verdict) -> str:
    """Return the error type without its operation: `M:DET` and `U:DET` are both `DET`."""
    tier, _, rest = verdict.type.partition(":")
    return rest if rest and tier in ("M", "R", "U") else verdict.type


def changes(
    before: Analysis, after: Analysis, toolkit: Toolkit
) -> tuple[list[Change], list[Change]]:
    """Return the sentences that were fixed, and those that were broken.

    The clearest come first: those that are entirely correct on one side, and then the short ones.
    """
    ranked: tuple[list[tuple[tuple[int, int], Change]], ...] = [], []
    rows = zip(after.examples, before.sentences(), after.sentences(), strict=True)
    for example, old, new in rows:
        errors = [sum(v.outcome != "tp" for v in report.verdicts) for report in (old, new)]
        if errors[0] != errors[1] and old.hypothesis != new.hypothesis:
            texts = example.source, example.references[0], old.hypothesis, new.hypothesis
            source, *targets = (toolkit.words(text, example.tokenized) for text in texts)
            marked = (_marked(source, target, toolkit) for target in targets)
            ranked[errors[1] > errors[0]].append(((min(errors), len(source)), Change(*marked)))
    fixed, broken = ([change for _, change in sorted(side, key=lambda c: c[0])] for side in ranked)
    return fixed, broken


def _marked(source: Sequence[str], target: Sequence[str], toolkit: Toolkit) -> Marked:
    pieces, at, join = [], 0, (" " * toolkit.language.spaced).join
    for edit in [*toolkit.aligner.align(source, target), TokenEdit(len(source), len(source), ())]:
        kept, deleted = source[at : edit.start], source[edit.start : edit.end]
        pieces += [("", join(kept)), ("del", join(deleted)), ("ins", join(edit.words))]
        at = edit.end
    return [(mark, text) for mark, text in pieces if text]
