"""The cycles of CSA (Algorithm 1 of the paper), for any model and any language."""

from collections.abc import Sequence
from functools import partial
from random import Random

from gecp import Corpus, Example
from gecp.plugin import Context, Cycle, Outcome, Scored, derive_seed, log, prepare_base
from gecp_csa.cycle_data import Control, CycleData, FailureMiner
from gecp_csa.judging import Judge, Judged
from gecp_csa.options import CsaOptions, PaperOptions

# Decoding and fitting get these shares of a cycle's time, after scoring. Tuning gets the rest.
PREDICT_SHARE = 0.2
FIT_SHARE = 0.35
# The lengths of a cycle, as multiples of the time that its scoring takes. A short cycle spends its
# time on scoring a model that has hardly moved, but without a first one the run would not be CSA.
PLANNED_LENGTH, MIN_LENGTH, MIN_FIRST_LENGTH = 4, 2.5, 1.5


class CycleSelfAugmenting:
    """Repeats: decode the training data, train on the failures, tune, and score on dev.

    The first `augment_cycles` cycles train on all failures (Stage I of the paper). Later cycles
    train on the failures that recur (Stage II).
    """

    options = CsaOptions

    def run(self, context: Context) -> Outcome:
        options: CsaOptions = context.options
        training = list(context.data.train)
        Random(derive_seed(context.seed, "pool")).shuffle(training)
        selector = (Control if options.control else FailureMiner)(context, training)
        judge = Judge(context, training)
        current = best = base = judge.judge(0, prepare_base(context, options.base_share))
        if context.data.tune is None:
            size = min(options.tune_size, len(training))
            log.info(f"No --tune: each cycle tunes on a sample of {size:,} ordinary pairs.")

        reason = f"Stopped at the limit of {options.cycles} cycle(s)."
        for cycle in range(1, options.cycles + 1):
            name, scoring = f"cycle-{cycle}", context.scoring_seconds + judge.seconds
            needed = scoring * (MIN_FIRST_LENGTH if cycle == 1 else MIN_LENGTH)
            if not context.decide(f"{name}/affordable", partial(_has_time, context, needed)):
                reason = f"Stopped before cycle {cycle}: too little of the budget is left."
                break
            seconds, later = _plan_cycle(context, cycle, scoring)
            start = current.scored
            data = selector.select(cycle, start.checkpoint, seconds and seconds * PREDICT_SHARE)
            if isinstance(data, str):
                reason = data
                break
            scored = _post_train(
                context, name, start, data, training, seconds, later + judge.seconds
            )
            size, value, checkpoint = len(data.pairs), scored.score.value, scored.checkpoint.id
            context.record(Cycle(cycle, data.phase, data.failures, size, value, checkpoint))
            current = judge.judge(cycle, scored)
            if current.value > best.value or options.select == "last":
                best = current
            elif cycle - best.cycle >= options.patience and not options.steps_of:
                reason = f"Stopped after {options.patience} cycle(s) without a better dev score."
                break
        return Outcome(best.scored, f"{reason} {_ending(options, judge, base, best, current)}")


class Published(CycleSelfAugmenting):
    """Runs the same cycles with the paper's settings."""

    options = PaperOptions


def _ending(options: CsaOptions, judge: Judge, base: Judged, best: Judged, last: Judged) -> str:
    """Say which checkpoint is the result and why, and whether it really differs from the base."""
    if last is base:
        return "The result is the base model."
    if best is base:
        choice = f"No cycle helped, by {judge.rule}, so the result is the base model."
        return f"{choice}\n{judge.difference(last, base)}"
    rule = "being the last" if options.select == "last" else judge.rule
    return f"Cycle {best.cycle} is selected, by {rule}.\n{judge.difference(best, base)}"


def _post_train(
    context: Context,
    name: str,
    current: Scored,
    data: CycleData,
    training: Sequence[Example],
    seconds: float | None,
    reserved: float,
) -> Scored:
    """Train on the cycle's data, then tune on D_tune so that the model does not overfit that data.
    The tuning ends when only `reserved` seconds of the budget are left."""
    fitted, averaged = current.checkpoint, context.options.average
    if data.pairs:
        corpus = Corpus.of(f"{len(data.pairs):,} {data.title}", data.pairs)
        limit, steps = seconds and seconds * FIT_SHARE, data.fit_steps
        fitted = context.fit(
            f"{name}/fit", fitted, corpus, limit, post_training=True, steps=steps, averaged=averaged
        )
    tune = context.data.tune
    if tune is None:
        size = min(context.options.tune_size, len(training))
        sample = Random(derive_seed(context.seed, name)).sample(training, size)
        tune = Corpus.of("ordinary pairs", sample)
    left = context.time_left()
    seconds, steps = left and max(left - reserved, 0), data.tune_steps
    return context.fit_and_score(
        f"{name}/tune", fitted, tune, seconds, post_training=True, steps=steps, averaged=averaged
    )


def _has_time(context: Context, seconds: float) -> int:
    left = context.time_left()
    return int(left is None or left > seconds)


def _plan_cycle(context: Context, cycle: int, scoring: float) -> tuple[float | None, float]:
    """Return this cycle's seconds apart from scoring, and the seconds that later cycles get."""
    left = context.time_left()
    if left is None:
        return None, 0
    planned = min(context.options.planned_cycles, context.options.cycles) - cycle + 1
    own = left / max(1, min(planned, left // max(PLANNED_LENGTH * scoring, 1e-3)))
    return max(own - scoring, 0.0), left - own
