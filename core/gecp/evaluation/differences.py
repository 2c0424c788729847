"""Finds the sentences that one system corrects better than another."""

from collections import Counter
from dataclasses import dataclass

from gecp.evaluation.analysis import Analysis, SentenceReport


@dataclass(frozen=True)
class Difference:
    id: str
    source: str
    reference: str
    a: str
    b: str
    gain: int
    """The number of false alarms and misses that B has, less the number that A has."""
    types: dict[str, int]
    """The same difference for each error type in which the two systems differ."""


def differences(a: Analysis, b: Analysis) -> list[Difference]:
    """Return the sentences with more or fewer errors in A than in B, A's greatest gains first."""
    found = []
    for example, ours, theirs in zip(a.examples, a.sentences(), b.sentences(), strict=True):
        gains = _errors(theirs)
        gains.subtract(_errors(ours))
        if gains.total() and ours.hypothesis != theirs.hypothesis:
            texts = example.source, example.references[0], ours.hypothesis, theirs.hypothesis
            types = {kind: gain for kind, gain in sorted(gains.items()) if gain}
            found.append(Difference(example.id, *texts, gains.total(), types))
    return sorted(found, key=lambda difference: -difference.gain)


def _errors(report: SentenceReport) -> Counter[str]:
    return Counter(verdict.type for verdict in report.verdicts if verdict.outcome != "tp")
