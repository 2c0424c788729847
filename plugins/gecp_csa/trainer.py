"""The cycles of CSA (Algorithm 1 of the paper). It knows no model and no language."""

from collections.abc import Sequence
from random import Random

from pydantic import Field

from gecp.console import log
from gecp.corpus import Corpus, Example
from gecp.plugin import Context, Cycle, Options, Outcome, Scored, train_supervised
from gecp.seeds import derive_seed
from gecp_csa.sets import Failure, Identity, Variant, augmenting_pair, find_failures, intersect

# How a cycle divides the time that scoring leaves it. Tuning gets the rest.
PREDICT_SHARE = 0.35
FIT_SHARE = 0.3


class CsaOptions(Options):
    variant: Variant = "self"
    """Train from the model's output to the gold (self), or from the source (hard)."""
    cycles: int = Field(5, ge=1)
    """The most cycles to run."""
    augment_cycles: int = Field(2, ge=0)
    """The length of the first phase."""
    window: int = Field(2, ge=1)
    """How many of the latest sets the second phase intersects."""
    patience: int = Field(2, ge=1)
    """Stop after so many cycles in a row without a better dev score."""
    intersect_by: Identity = "pair"
    """Whether sets share a pair's exact text (pair), or the example behind it (id)."""
    tune_size: int = Field(3000, ge=1)
    """Without a tuning set, how many ordinary training pairs each cycle tunes on."""
    base_share: float = Field(0.7, gt=0, lt=1)
    """Under a budget, the share of it that trains the base model."""
    planned_cycles: int = Field(3, ge=1)
    """Under a budget, the number of cycles that the rest of it is divided among."""


class CycleSelfAugmenting:
    options = CsaOptions

    def run(self, context: Context) -> Outcome:
        options: CsaOptions = context.options
        if context.start:
            base = context.score("base", context.start)
        else:
            base = train_supervised(context, options.base_share)
        context.record(Cycle(0, "base", None, None, base.score.value, base.checkpoint.id))

        training = list(context.data.train)
        Random(derive_seed(context.seed, "pool")).shuffle(training)
        if context.data.tune is None:
            size = min(options.tune_size, len(training))
            log.info(
                f"No --tune: each cycle tunes on a sample of {size:,} ordinary training pairs."
            )

        pool: Sequence[Example] = training
        history: list[list[Failure]] = []
        current, best, best_cycle = base, base, 0
        reason = f"Stopped at the limit of {options.cycles} cycle(s)."
        for cycle in range(1, options.cycles + 1):
            name, seconds = f"cycle-{cycle}", _cycle_seconds(context, cycle)
            if not context.decide(f"{name}/affordable", lambda: _is_affordable(context)):
                reason = f"Stopped before cycle {cycle}: the budget is spent."
                break

            # The first cycle decodes as much as it has time for, and later ones the same sources.
            limit = _part(seconds, PREDICT_SHARE) if cycle == 1 else None
            is_hard = options.variant == "hard"  # It needs to know only whether an output is wrong.
            outputs = context.predict(
                f"{name}/predict", current.checkpoint, pool, limit, until_wrong=is_hard
            )
            if len(outputs) < len(pool):
                log.info(
                    f"To fit the budget, the cycles look for failures in a random {len(outputs):,} "
                    f"of the {len(pool):,} training pairs."
                )
                pool = pool[: len(outputs)]
            history.append(find_failures(pool, outputs, context.toolkit.words))

            phase, chosen = "augment", history[-1]
            if cycle > options.augment_cycles:
                phase = "regularize"
                chosen = intersect(
                    history[-options.window :], options.variant, options.intersect_by
                )
            if not chosen:
                cause = "no failure recurs" if history[-1] else "the model has no failures"
                reason = f"Stopped in cycle {cycle}: its set is empty, since {cause}."
                break

            pairs = (augmenting_pair(failure, options.variant) for failure in chosen)
            augmenting = Corpus.of(f"{len(chosen):,} failures", pairs)
            current = _post_train(context, name, current, augmenting, training, seconds)
            value, checkpoint = current.score.value, current.checkpoint.id
            context.record(Cycle(cycle, phase, len(history[-1]), len(chosen), value, checkpoint))
            if value > best.score.value:
                best, best_cycle = current, cycle
            elif cycle - best_cycle >= options.patience:
                reason = f"Stopped after {options.patience} cycle(s) without a better dev score."
                break

        if best is base:
            return Outcome(best, f"{reason} No cycle helped, so the result is the base model.")
        gain = 100 * (best.score.value - base.score.value)
        return Outcome(best, f"{reason} Cycle {best_cycle} is best, {gain:.2f} above the base.")


def _post_train(
    context: Context,
    name: str,
    current: Scored,
    augmenting: Corpus,
    training: Sequence[Example],
    seconds: float | None,
) -> Scored:
    """Train on the cycle's set, then tune on good pairs so that the model does not overfit it."""
    fitted = context.fit(
        f"{name}/fit", current.checkpoint, augmenting, _part(seconds, FIT_SHARE), post_training=True
    )
    tune = context.data.tune
    if tune is None:
        size = min(context.options.tune_size, len(training))
        sample = Random(derive_seed(context.seed, name)).sample(training, size)
        tune = Corpus.of("ordinary pairs", sample)
    seconds, left = _part(seconds, 1 - PREDICT_SHARE - FIT_SHARE), context.time_left()
    if seconds is not None and left is not None:
        seconds = min(seconds + context.scoring_seconds, left)
    return context.fit_and_score(f"{name}/tune", fitted, tune, seconds, post_training=True)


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
