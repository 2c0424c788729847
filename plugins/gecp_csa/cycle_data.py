"""Selects the data that each cycle trains on: the model's failures, or a control's ordinary pairs.

A selector's `select` returns the cycle's data, or else the reason why the run stops.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from gecp import Corpus, Example, GecpError
from gecp.plugin import Checkpoint, Context, derive_seed, log
from gecp.plugin.attacks import Noise
from gecp.plugin.runs import open_store
from gecp_csa import review
from gecp_csa.attacking import NO_ATTACK, attack_at_random
from gecp_csa.options import METHODS, CsaOptions
from gecp_csa.sets import Failure, augmenting_pair, find_failures, regularization_set


@dataclass(frozen=True)
class CycleData:
    """The pairs that one cycle trains on before it tunes."""

    phase: str
    pairs: Sequence[Example]
    title: str
    failures: int | None = None
    fit_steps: int | None = None
    tune_steps: int | None = None
    """The two step counts are set only for a control that matches another run's steps."""


class FailureMiner:
    """Builds the paper's D_Aug in the first phase, and its D_Reg in the second."""

    def __init__(self, context: Context, training: Sequence[Example]) -> None:
        self._options: CsaOptions = context.options
        self._context, self._training = context, training
        self._pool = training[: self._options.pool]
        self._history: list[list[Failure]] = []
        self._attacked = 0 if self._options.attack == NO_ATTACK else self._options.attacked
        rate = self._options.noise
        self._noise = Noise(context.toolkit.language.code, rate) if rate else None

    def select(self, cycle: int, checkpoint: Checkpoint, seconds: float | None) -> CycleData | str:
        # Changing a label of `derive_seed` would change the result of every seeded run.
        options, rng = self._options, Random(derive_seed(self._context.seed, "lesson", cycle))
        failures = self._mine(cycle, checkpoint, seconds and seconds / (1 + self._attacked))
        attacked = self._mine_attacked(cycle, checkpoint)
        regularizes = cycle > options.augment_cycles and not options.direct
        selected = regularization_set(self._history, options) if regularizes else failures
        if not (selected or attacked):
            cause = "no such failure recurs" if failures else "the model has no failures"
            return f"Stopped in cycle {cycle}: its set is empty, since {cause}."
        pairs = [augmenting_pair(failure, options.variant) for failure in selected]
        if regularizes and options.reserve < 1:
            pairs = rng.sample(pairs, round(options.reserve * len(pairs)))
        if regularizes and options.reverse_pairs:
            pairs = list(Corpus.of("", pairs).reversed())
        pairs += (augmenting_pair(failure, options.variant) for failure in attacked)
        replayed = min(round(options.replay * len(pairs)), len(self._training))
        pairs += rng.sample(self._training, replayed)
        title = "failures and ordinary pairs" if replayed else "failures"
        return CycleData("regularize" if regularizes else "augment", pairs, title, len(failures))

    def _mine(self, cycle: int, checkpoint: Checkpoint, seconds: float | None) -> list[Failure]:
        """Decode the training sources, and return the failures.

        The first cycle decodes as many sources as fit in `seconds`. Later cycles decode the same.
        """
        context, options, pool = self._context, self._options, self._noised_pool(cycle)
        # The `hard` variant needs to know only whether an output is wrong.
        until_wrong = options.variant == "hard" and options.subset == "all"
        name, limit = f"cycle-{cycle}/predict", seconds if cycle == 1 else None
        outputs = context.predict(name, checkpoint, pool, limit, until_wrong=until_wrong)
        if len(outputs) < len(pool):
            log.info(
                f"To fit the budget, the cycles look for failures in a random {len(outputs):,} "
                f"of the {len(pool):,} training pairs."
            )
            self._pool, pool = self._pool[: len(outputs)], pool[: len(outputs)]
        self._history.append(find_failures(pool, outputs, context.toolkit.words))
        if not self._noise:
            context.keep(review.FILE, lambda: review.to_json(self._history, len(pool), until_wrong))
        return self._history[-1]

    def _mine_attacked(self, cycle: int, checkpoint: Checkpoint) -> list[Failure]:
        """Attack a fresh sample of the training sources, and return the failures on them."""
        context, training = self._context, self._training
        size = min(round(self._attacked * len(self._pool)), len(training))
        if not size:
            return []
        seed = derive_seed(context.seed, "attacked", cycle)
        sample = Corpus.of("the training pairs", Random(seed).sample(training, size))
        otherwise = f"Cycle {cycle} has no attacked sources"
        examples = list(attack_at_random(context, training, sample, seed, otherwise) or ())
        if not examples:
            return []
        name, until_wrong = f"cycle-{cycle}/predict-attacked", self._options.variant == "hard"
        outputs = context.predict(name, checkpoint, examples, None, until_wrong=until_wrong)
        return find_failures(examples, outputs, context.toolkit.words)

    def _noised_pool(self, cycle: int) -> Sequence[Example]:
        if self._noise is None:
            return self._pool
        rng = Random(derive_seed(self._context.seed, "noise", cycle))
        corrupt = self._noise.corrupt
        return [replace(e, source=corrupt(e.source, e.tokenized, rng)) for e in self._pool]


class Control:
    """Selects the ordinary training pairs.

    The control of the paper's Table 10 trains on them for as many epochs as CSA does. With
    `steps_of`, each stage takes as many steps as it took in that run, so the costs are equal.
    """

    def __init__(self, context: Context, training: Sequence[Example]) -> None:
        self._training, self._run = training, context.options.steps_of
        self._steps: dict[str, int | None] = {}
        if self._run:
            record = open_store().run(self._run)
            if record.status != "finished" or record.settings["method"] not in METHODS:
                raise GecpError(f"{self._run} is no finished CSA run. Give csa.steps_of one.")
            stages = open_store().stages(record.id)
            self._steps = {name: result.get("steps") for name, result in stages.items()}

    def select(self, cycle: int, checkpoint: Checkpoint, seconds: float | None) -> CycleData | str:
        fit, tune = self._steps.get(f"cycle-{cycle}/fit"), self._steps.get(f"cycle-{cycle}/tune")
        if self._run and tune is None:
            return f"Stopped after {cycle - 1} cycle(s), as run {self._run} did."
        pairs = () if self._run and not fit else self._training
        return CycleData("control", pairs, "ordinary pairs", fit_steps=fit, tune_steps=tune)
