"""Chooses a checkpoint's threshold on dev data."""

from collections.abc import Callable

DEFAULT = 0.4
SAMPLE = 1000  # At most this many dev sentences are corrected at each threshold that is tried.
_STEP = 0.1


def tune_threshold(score: Callable[[float], float], start: float) -> float:
    """Climb from `start` in tenths while the score rises. From a score of zero, keep going down."""
    best, best_score = start, score(start)
    for step in (_STEP, -_STEP):
        threshold = start
        while 0.05 < (threshold := round(threshold + step, 2)) < 0.95:
            if step > 0 and not best_score:
                break
            tried = score(threshold)
            if tried > best_score:
                best, best_score = threshold, tried
            elif best_score:
                break
        if best != start:
            break
    return best
