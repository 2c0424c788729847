"""Scores candidates by a vote, or by a logistic regression over who proposes what."""

import math
from collections.abc import Sequence

from pydantic import BaseModel

from gecp import GecpError
from gecp_ensemble.candidates import Candidate

_MAX_LOGIT = 5.0


class Combiner(BaseModel):
    systems: int
    weights: dict[str, float] | None = None
    """The weight of each feature. Without weights, the score is the share of the votes."""

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        if (weights := self.weights) is None:
            return [len(candidate.confidences) / self.systems for candidate in candidates]
        rows = features(candidates)
        logits = (sum(weights.get(name, 0) * x for name, x in row.items()) for row in rows)
        return [(1 + math.tanh(logit / 2)) / 2 for logit in logits]


def vote(systems: int, votes: int | None) -> tuple[Combiner, float]:
    """Return a vote, and the threshold at which it needs `votes`, or else a majority."""
    if votes is not None and not 1 <= votes <= systems:
        raise GecpError(f"With {systems} systems, --votes must be from 1 to {systems}.")
    return Combiner(systems=systems), (votes or systems // 2 + 1) / systems


def features(candidates: Sequence[Candidate]) -> list[dict[str, float]]:
    """Describe each candidate. Checkpoints store weights under these names, so they must stay."""
    rows = []
    for candidate in candidates:
        kind = candidate.edits[0].type  # The aligner's type, unlike ERRANT's, needs no parser.
        row = {"bias": 1.0, f"type {kind}": 1.0, f"votes {len(candidate.confidences)}": 1.0}
        row["log edits"] = math.log(len(candidate.edits))
        for system, confidence in candidate.confidences.items():
            row |= {f"system {system}": 1.0, f"system {system} type {kind}": 1.0}
            row[f"system {system} logit"] = _logit(confidence)
        for other in candidates:
            if other is not candidate and other.conflicts_with(candidate):
                row |= {f"system {system} differs": 1.0 for system in other.confidences}
        rows.append(row)
    return rows


def _logit(probability: float) -> float:
    odds = (probability + 1e-9) / (1 - probability + 1e-9)
    return max(-_MAX_LOGIT, min(math.log(odds), _MAX_LOGIT))
