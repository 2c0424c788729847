"""Scores each cycle on dev, clean and under one frozen attack, and compares it with the base."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from gecp import Analysis, Corpus, Example
from gecp.plugin import Context, Scored, derive_seed, log
from gecp_csa.attacking import attack_at_random

ATTACKED_SENTENCES = 500  # At most this many dev sentences are attacked.


@dataclass(frozen=True)
class Judged:
    """A cycle's checkpoint with its scores. Cycle 0 is the base."""

    cycle: int
    scored: Scored
    attacked: Analysis | None

    @property
    def value(self) -> float:
        """The figure by which a cycle is selected: the mean of the clean and the attacked score."""
        scores = self.scored.score, *([self.attacked.score] if self.attacked else [])
        return fmean(score.value for score in scores)


class Judge:
    def __init__(self, context: Context, training: Sequence[Example]) -> None:
        self._context, self._attack = context, context.options.attack
        self._attacked = _attacked_dev(context, training)
        self.seconds = 0.0
        """The time that the latest scoring under attack took."""

    @property
    def rule(self) -> str:
        if self._attacked is None:
            return "the dev score"
        return f"the mean of the dev scores, clean and under {self._attack}"

    def judge(self, cycle: int, scored: Scored) -> Judged:
        if self._attacked is None:
            return Judged(cycle, scored, None)
        name, started = f"cycle-{cycle}/attacked", time.monotonic()
        attacked = self._context.analyze(name, scored.checkpoint, self._attacked)
        self.seconds = time.monotonic() - started
        log.info(f"cycle-{cycle}: dev {100 * attacked.score.value:.2f} under {self._attack}.")
        return Judged(cycle, scored, attacked)

    def difference(self, judged: Judged, base: Judged) -> str:
        """Describe how a cycle differs from the base, by a paired bootstrap over sentences."""
        ours, theirs = (
            self._context.analyze(f"cycle-{each.cycle}/clean", each.scored.checkpoint)
            for each in (judged, base)
        )
        lines = [f"Cycle {judged.cycle} against the base:", _compare("clean", ours, theirs)]
        if judged.attacked and base.attacked:
            lines.append(_compare(f"under {self._attack}", judged.attacked, base.attacked))
        return "\n".join(lines)


def _compare(title: str, ours: Analysis, base: Analysis) -> str:
    return f"  {title}: {ours.compare(base).describe()}"


def _attacked_dev(context: Context, training: Sequence[Example]) -> Corpus | None:
    """Attack dev at random places. An attack on the base's weak spots would flatter every cycle."""
    dev, seed = context.data.dev, derive_seed(context.seed, "attack")
    annotated = [example for example in dev if example.references]
    step = -(-len(annotated) // ATTACKED_SENTENCES)
    sample = Corpus.of(dev.name, annotated[::step])
    otherwise = "Cycles are selected on clean dev alone"
    return attack_at_random(context, training, sample, seed, otherwise)
