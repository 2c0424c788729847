"""The cycles of CSA (Algorithm 1 of the paper), for any model and any language."""

from collections.abc import Sequence
from random import Random

from gecp import Corpus, Example
from gecp.plugin import Context, Cycle, Outcome, Scored, derive_seed, log, prepare_base
from gecp_csa.cycle_data import Control, CycleData, FailureMiner
from gecp_csa.options import CsaOptions

# Decoding and fitting get these shares of a cycle's time, after scoring. Tuning gets the rest.
PREDICT_SHARE = 0.35
FIT_SHARE = 0.3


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
        base = prepare_base(context, options.base_share)
        if context.data.tune is None:
            size = min(options.tune_size, len(training))
            log.info(f"No --tune: each cycle tunes on a sample of {size:,} ordinary pairs.")

        current, best, best_cycle = base, base, 0
        reason = f"Stopped at the limit of {options.cycles} cycle(s)."
        for cycle in range(1, options.cycles + 1):
            name, seconds = f"cycle-{cycle}", _cycle_seconds(context, cycle)
            if not context.decide(f"{name}/affordable", lambda: _is_affordable(context)):
                reason = f"Stopped before cycle {cycle}: the budget is spent."
                break
            data = selector.select(cycle, current.checkpoint, _share_of(seconds, PREDICT_SHARE))
            if isinstance(data, str):
                reason = data
                break
            current = _post_train(context, name, current, data, training, seconds)
            size, value, checkpoint = len(data.pairs), current.score.value, current.checkpoint.id
            context.record(Cycle(cycle, data.phase, data.failures, size, value, checkpoint))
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
    data: CycleData,
    training: Sequence[Example],
    seconds: float | None,
) -> Scored:
    """Train on the cycle's data, then tune on D_tune so that the model does not overfit that
    data."""
    fitted = current.checkpoint
    if data.pairs:
        corpus = Corpus.of(f"{len(data.pairs):,} {data.title}", data.pairs)
        limit, steps = _share_of(seconds, FIT_SHARE), data.fit_steps
        fitted = context.fit(f"{name}/fit", fitted, corpus, limit, post_training=True, steps=steps)
    tune = context.data.tune
    if tune is None:
        size = min(context.options.tune_size, len(training))
        sample = Random(derive_seed(context.seed, name)).sample(training, size)
        tune = Corpus.of("ordinary pairs", sample)
    seconds, left = _share_of(seconds, 1 - PREDICT_SHARE - FIT_SHARE), context.time_left()
    if seconds is not None and left is not None:
        seconds = min(seconds + context.scoring_seconds, left)
    return context.fit_and_score(
        f"{name}/tune", fitted, tune, seconds, post_training=True, steps=data.tune_steps
    )


def _is_affordable(context: Context) -> int:
    left = context.time_left()
    return int(left is None or left > 1.5 * context.scoring_seconds)


def _cycle_seconds(context: Context, cycle: int) -> float | None:
    """Return this cycle's share of the time left, minus the time that scoring will take."""
    left, scoring = context.time_left(), context.scoring_seconds
    if left is None:
        return None
    planned = min(context.options.planned_cycles, context.options.cycles) - cycle + 1
    cycles_left = max(1, min(planned, left // max(1.5 * scoring, 1e-3)))
    return max(float(left / cycles_left - scoring), 0.0)


def _share_of(seconds: float | None, share: float) -> float | None:
    return None if seconds is None else seconds * share
