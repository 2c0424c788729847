"""The cycles of CSA (Algorithm 1 of the paper). It knows no model and no language."""

from collections.abc import Sequence
from random import Random

from gecp import Corpus, Example
from gecp.plugin import Context, Cycle, Outcome, Scored, derive_seed, log, train_supervised
from gecp_csa.cycle_data import Control, Lesson, Mining
from gecp_csa.options import CsaOptions

# How a cycle divides the time that scoring leaves it. Tuning gets the rest.
PREDICT_SHARE = 0.35
FIT_SHARE = 0.3


class CycleSelfAugmenting:
    options = CsaOptions

    def run(self, context: Context) -> Outcome:
        options: CsaOptions = context.options
        training = list(context.data.train)
        Random(derive_seed(context.seed, "pool")).shuffle(training)
        teacher = (Control if options.control else Mining)(context, training)
        if context.start:
            base = context.score("base", context.start)
        else:
            base = train_supervised(context, options.base_share)
        context.record(Cycle(0, "base", None, None, base.score.value, base.checkpoint.id))
        if context.data.tune is None:
            size = min(options.tune_size, len(training))
            log.info(
                f"No --tune: each cycle tunes on a sample of {size:,} ordinary training pairs."
            )

        current, best, best_cycle = base, base, 0
        reason = f"Stopped at the limit of {options.cycles} cycle(s)."
        for cycle in range(1, options.cycles + 1):
            name, seconds = f"cycle-{cycle}", _cycle_seconds(context, cycle)
            if not context.decide(f"{name}/affordable", lambda: _is_affordable(context)):
                reason = f"Stopped before cycle {cycle}: the budget is spent."
                break
            lesson = teacher.lesson(cycle, current.checkpoint, _part(seconds, PREDICT_SHARE))
            if isinstance(lesson, str):
                reason = lesson
                break
            current = _post_train(context, name, current, lesson, training, seconds)
            value, checkpoint = current.score.value, current.checkpoint.id
            size = len(lesson.pairs)
            context.record(Cycle(cycle, lesson.phase, lesson.failures, size, value, checkpoint))
            if value > best.score.value or options.select == "last":
                best, best_cycle = current, cycle
            elif cycle - best_cycle >= options.patience and not options.steps_of:
                reason = f"Stopped after {options.patience} cycle(s) without a better dev score."
                break

        gain = 100 * (best.score.value - base.score.value)
        if best is base:
            return Outcome(best, f"{reason} No cycle helped, so the result is the base model.")
        if options.select == "last":
            return Outcome(best, f"{reason} The last cycle is {gain:+.2f} against the base.")
        return Outcome(best, f"{reason} Cycle {best_cycle} is best, {gain:.2f} above the base.")


def _post_train(
    context: Context,
    name: str,
    current: Scored,
    lesson: Lesson,
    training: Sequence[Example],
    seconds: float | None,
) -> Scored:
    """Train on the cycle's set, then tune on good pairs so that the model does not overfit it."""
    fitted, (fit_steps, tune_steps) = current.checkpoint, lesson.steps
    if lesson.pairs:
        limit = _part(seconds, FIT_SHARE)
        fitted = context.fit(
            f"{name}/fit", fitted, lesson.corpus, limit, post_training=True, steps=fit_steps
        )
    tune = context.data.tune
    if tune is None:
        size = min(context.options.tune_size, len(training))
        sample = Random(derive_seed(context.seed, name)).sample(training, size)
        tune = Corpus.of("ordinary pairs", sample)
    seconds, left = _part(seconds, 1 - PREDICT_SHARE - FIT_SHARE), context.time_left()
    if seconds is not None and left is not None:
        seconds = min(seconds + context.scoring_seconds, left)
    return context.fit_and_score(
        f"{name}/tune", fitted, tune, seconds, post_training=True, steps=tune_steps
    )


def _is_affordable(context: Context) -> int:
    left = context.time_left()
    return int(left is None or left > 1.5 * context.scoring_seconds)


def _cycle_seconds(context: Context, cycle: int) -> float | None:
    """This cycle's share of the time left, less what scoring will take."""
    left, scoring = context.time_left(), context.scoring_seconds
    if left is None:
        return None
    planned = min(context.options.planned_cycles, context.options.cycles) - cycle + 1
    sharing = max(1, min(planned, left // max(1.5 * scoring, 1e-3)))
    return max(float(left / sharing - scoring), 0.0)


def _part(seconds: float | None, share: float) -> float | None:
    return None if seconds is None else seconds * share
