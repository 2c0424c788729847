"""The value that a metric gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Counts(NamedTuple):
    """Hits, false alarms and misses."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.fp else 1.0

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn) if self.fn else 1.0

    @property
    def f05(self) -> float:
        precision, recall = self.precision, self.recall
        return (
            1.25 * precision * recall / (0.25 * precision + recall) if precision + recall else 0.0
        )

    def to_json(self) -> dict[str, Any]:
        return {"precision": self.precision, "recall": self.recall, **self._asdict()}


class Verdict(NamedTuple):
    """What became of one edit. Its span counts the metric's tokens of the source."""

    outcome: str
    """`tp` for a hit, `fp` for a false alarm and `fn` for a miss."""
    start: int
    end: int
    original: str
    correction: str
    type: str

    @classmethod
    def at(
        cls, outcome: str, source: Sequence[str], start: int, end: int, correction: str, kind: str
    ) -> "Verdict":
        return cls(outcome, start, end, " ".join(source[start:end]), correction, kind)


@dataclass(frozen=True)
class Score:
    """`value` is a fraction from 0 to 1. The signature names everything that affects it."""

    metric: str
    value: float
    counts: Counts | None
    signature: str

    def to_json(self) -> dict[str, Any]:
        counts = self.counts.to_json() if self.counts else {}
        return {"metric": self.metric, "value": self.value, **counts, "signature": self.signature}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Score":
        counts = Counts(data["tp"], data["fp"], data["fn"]) if "tp" in data else None
        return cls(data["metric"], data["value"], counts, data["signature"])
