"""The results of metrics: scores, counts, and the outcome of each edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gecp.system.display import html_fields


class Counts(NamedTuple):
    """The numbers of true positives, false positives and false negatives.

    Example:
        >>> counts = Counts(tp=1, fp=1, fn=3)
        >>> counts.precision, counts.recall, round(counts.f05, 3)
        (0.5, 0.25, 0.417)
    """

    tp: int = 0
    fp: int = 0
    fn: int = 0

    @property
    def precision(self) -> float:
        """TP / (TP + FP), or 1 if there is no false positive."""
        return self.tp / (self.tp + self.fp) if self.fp else 1.0

    @property
    def recall(self) -> float:
        """TP / (TP + FN), or 1 if there is no false negative."""
        return self.tp / (self.tp + self.fn) if self.fn else 1.0

    @property
    def f05(self) -> float:
        """The F0.5 score, 1.25 P R / (0.25 P + R)."""
        p, r = self.precision, self.recall
        return 1.25 * p * r / (0.25 * p + r) if p + r else 0.0

    def to_json(self) -> dict[str, Any]:
        """Convert the counts for JSON output.

        Returns:
            The keys `precision`, `recall`, `tp`, `fp` and `fn`.
        """
        return {"precision": self.precision, "recall": self.recall, **self._asdict()}


class Verdict(NamedTuple):
    """The outcome of one edit in scoring. Its span counts the metric's tokens of the source.

    Example:
        >>> Verdict.at("tp", ["He", "go"], 1, 2, "goes", "R:VERB:SVA").original
        'go'
    """

    outcome: str
    """`tp` for a true positive, `fp` for a false positive, or `fn` for a false negative."""
    start: int
    end: int
    original: str
    correction: str
    type: str

    @classmethod
    def at(
        cls, outcome: str, source: Sequence[str], start: int, end: int, correction: str, kind: str
    ) -> "Verdict":
        """Build a verdict, taking its original text from the source.

        Args:
            outcome: `tp`, `fp` or `fn`.
            source: The tokens of the source sentence.
            start: The index of the edit's first token.
            end: The index after its last token.
            correction: The text that replaces those tokens.
            kind: The error type.

        Returns:
            The verdict.
        """
        return cls(outcome, start, end, " ".join(source[start:end]), correction, kind)


@dataclass(frozen=True)
class Score:
    """The result of a metric on a corpus.

    Example:
        ```python
        score = gecp.score("dev.m2", "output.txt")
        print(f"{score.value:.2%}", score.counts, score.signature)
        ```
    """

    metric: str
    value: float
    """The score as a fraction from 0 to 1."""
    counts: Counts | None
    """The edit counts, or None for a metric that does not count edits."""
    signature: str
    """Names everything that affects the value. Compare only scores with equal signatures."""

    def to_json(self) -> dict[str, Any]:
        """Convert the score for JSON output.

        Returns:
            The keys `metric`, `value` and `signature`, and those of `Counts.to_json` if there are
                counts.
        """
        counts = self.counts.to_json() if self.counts else {}
        return {"metric": self.metric, "value": self.value, **counts, "signature": self.signature}

    def _repr_html_(self) -> str:
        fields = {self.metric: self.value} | (self.counts.to_json() if self.counts else {})
        shown = {k: f"{100 * v:.2f}" if isinstance(v, float) else v for k, v in fields.items()}
        return html_fields(shown | {"signature": self.signature})

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Score":
        """Restore a score.

        Args:
            data: The result of `to_json`.

        Returns:
            The score.
        """
        counts = Counts(data["tp"], data["fp"], data["fn"]) if "tp" in data else None
        return cls(data["metric"], data["value"], counts, data["signature"])
