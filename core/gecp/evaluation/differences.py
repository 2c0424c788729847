"""Finds the sentences that one system corrects better than another."""

from collections import Counter
from dataclasses import dataclass

from gecp.evaluation.analysis import Analysis, SentenceReport
from gecp.system.errors import GecpError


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
    """List the sentences in which one system has more or fewer errors than another.

    Args:
        a: The first system's analysis, from `gecp.analyze`.
        b: The second system's, on the same gold.

    Returns:
        The sentences with both outputs and the first reference, A's greatest gains first.

    Example:
        ```python
        changes = gecp.differences(*gecp.analyze("dev.m2", "new.txt", "old.txt"))
        print(pandas.DataFrame(changes))
        ```
    """
    if list(a.examples) != list(b.examples):
        raise GecpError("Only outputs on the same gold can be compared.")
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
