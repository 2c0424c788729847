"""Scores each cycle on dev, clean and under one frozen attack, and compares it with the base."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import gecp
from gecp import Analysis, Corpus, Example, GecpError
from gecp.plugin import Context, Scored, derive_seed, log
from gecp.plugin.attacks import check_attacks

NO_ATTACK = "none"
ATTACKED_SENTENCES = 500  # At most this many dev sentences are attacked.
MAPPING_PAIRS = 3000  # The attack learns its errors from this many training pairs.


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
        self._attacked = None if self._attack == NO_ATTACK else _attacked_dev(context, training)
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
    result = ours.compare(base)
    (new, old), (low, high) = result.values, result.interval
    verdict = "a gain" if low > 0 else "a loss" if high < 0 else "no difference"
    return (
        f"  {title}: {100 * old:.2f} to {100 * new:.2f}, {100 * result.difference:+.2f} "
        f"(95% interval {100 * low:+.2f} to {100 * high:+.2f}), which is {verdict}."
    )


def _attacked_dev(context: Context, training: Sequence[Example]) -> Corpus | None:
    """Attack dev at random places. An attack on the base's weak spots would flatter every cycle."""
    name, lang, dev = context.options.attack, context.toolkit.language.code, context.data.dev
    annotated = [example for example in dev if example.references]
    step = -(-len(annotated) // ATTACKED_SENTENCES)
    sample = Corpus.of(dev.name, annotated[::step])
    with TemporaryDirectory() as folder:
        pairs = Path(folder) / "training-pairs.jsonl"
        rows = ({"source": e.source, "references": e.references} for e in training[:MAPPING_PAIRS])
        pairs.write_text("".join(f"{json.dumps(row)}\n" for row in rows), "ascii")
        check_attacks(lang, [name], None, pairs, sample)
        seed = derive_seed(context.seed, "attack")
        try:
            return gecp.attack(name, sample, lang=lang, random=True, seed=seed, train=pairs).corpus
        except GecpError as error:
            log.warning(f"Cycles are selected on clean dev alone, since csa.attack failed. {error}")
            return None
