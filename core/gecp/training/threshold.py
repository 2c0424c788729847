"""Chooses a checkpoint's threshold on dev data."""

from collections.abc import Callable

from gecp.corpora.scores import Score

DEFAULT = 0.4
SAMPLE = 1000  # dev sentences, at most, are corrected at each threshold that is tried
_STEP = 0.1


def tune_threshold(score: Callable[[float], Score], start: float) -> tuple[float, Score]:
    """Climb from `start` in tenths while the score rises. From a score of zero, keep going down."""
    best, best_score = start, score(start)
    for step in (_STEP, -_STEP):
        threshold = start
        while 0.05 < (threshold := round(threshold + step, 2)) < 0.95:
            if step > 0 and not best_score.value:
                break
            tried = score(threshold)
            if tried.value > best_score.value:
                best, best_score = threshold, tried
            elif best_score.value:
                break
        if best != start:
            break
    return best, best_score
