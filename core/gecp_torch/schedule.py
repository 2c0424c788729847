"""A learning-rate schedule that fits a deadline, and yet depends only on step counts.

The rate holds for the first half of `horizon` steps and falls to zero over the second. The first
half is the same for any horizon, so the clock can choose the horizon as late as the midpoint,
and two recorded numbers repeat the stage exactly. The papers' inverse square root needs no horizon.
"""

import math
from dataclasses import dataclass

_MARGIN = 1.03  # The second half may take this much longer than the first.


@dataclass
class Schedule:
    horizon: int
    steps: int
    """The step at which training stops. It is the horizon, unless time ran out before that."""
    warmup: int
    inverse_sqrt: bool = False
    held: bool = False
    """Whether the rate stays at its peak, so that a later stage can lower it."""

    def rate(self, step: int) -> float:
        """Return the share of the peak learning rate for a step, counted from 0."""
        warmed = (step + 1) / max(self.warmup, 1)
        decayed = 1 / math.sqrt(warmed) if self.inverse_sqrt else 2 * (1 - step / self.horizon)
        return min(1.0, warmed) * (1.0 if self.held else min(1.0, decayed))

    def fit(self, done: int, steps_left: float) -> None:
        """Shorten the schedule, given that time is left for about `steps_left` more steps."""
        if 2 * done < self.horizon and steps_left <= _MARGIN * done + 1:
            self.horizon = self.steps = 2 * done
        if steps_left < 0.5:
            self.steps = min(self.steps, done)
