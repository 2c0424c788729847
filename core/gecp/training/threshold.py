"""Chooses a checkpoint's threshold: the best on dev, among those with few enough false alarms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from gecp.corpora.corpus import Example
from gecp.correction.corrector import Corrector
from gecp.correction.filtering import filter_by_caution
from gecp.text.edits import Correction, apply

DEFAULT = 0.4
SAMPLE = 1000  # At most this many dev sentences choose the threshold.
LOWEST, HIGHEST = 0.05, 0.99
_STEPS = 0.1, 0.05, 0.02
_MARGIN = 0.1  # A sweep corrects this far below the threshold that it is asked for.


@dataclass
class Sweep:
    """Estimates a corrector's outputs at many thresholds from one pass at a lower one.

    The estimate drops the edits whose confidence is too low. It is not exact for a model that
    corrects in rounds, since those edits were part of what its later rounds read.
    """

    corrector: Corrector
    examples: Sequence[Example]
    caution: float
    _corrected_at: float = 2
    _corrections: list[Correction] = field(default_factory=list)

    def outputs(self, threshold: float) -> list[str]:
        self._reach(threshold)
        kept = [[e for e in c.edits if e.confidence >= threshold] for c in self._corrections]
        kept = filter_by_caution(kept, threshold, self.caution)
        return [apply(c.source, edits) for c, edits in zip(self._corrections, kept, strict=True)]

    def exact_outputs(self, threshold: float) -> list[str]:
        """Return the real outputs. A sentence without an edit at a lower threshold is left so."""
        self._reach(threshold)
        pairs = [*zip(self.examples, self._corrections, strict=True)]
        changed = [example for example, correction in pairs if correction.edits]
        outputs = iter(self.corrector.outputs(changed, threshold))
        return [next(outputs) if own.edits else example.source for example, own in pairs]

    def _reach(self, threshold: float) -> None:
        """Correct the examples again, unless the last pass was at this threshold or below it."""
        if threshold < self._corrected_at:
            self._corrected_at = max(round(threshold - _MARGIN, 2), min(threshold, LOWEST))
            self._corrections = self._correct(self._corrected_at)

    def _correct(self, threshold: float) -> list[Correction]:
        results = {}
        for tokenized in {example.tokenized for example in self.examples}:
            sources = [e.source for e in self.examples if e.tokenized == tokenized]
            results[tokenized] = iter(
                self.corrector.correct(
                    sources, tokenized=tokenized, threshold=threshold, typed=False
                )
            )
        return [next(results[example.tokenized]) for example in self.examples]


def tune_threshold(score: Callable[[float], float], start: float, lowest: float = LOWEST) -> float:
    """Climb from `start` while the score rises, in ever finer steps, and never below `lowest`."""
    score, best = cache(score), max(start, lowest)
    while not score(best) and best > lowest:  # A model without a hit needs a lower threshold.
        best = max(round(best - _STEPS[0], 2), lowest)
    if not score(best):
        return max(start, lowest)
    for step in _STEPS:
        for move in (step, -step):
            while score(tried := min(max(round(best + move, 2), lowest), HIGHEST)) > score(best):
                best = tried
    return best


def lowest_allowed(is_allowed: Callable[[float], bool], start: float) -> float:
    """Return the first threshold from `start` on, in hundredths, that is allowed, or `HIGHEST`."""
    while start < HIGHEST and not is_allowed(start):
        start = round(start + 0.01, 2)
    return start
