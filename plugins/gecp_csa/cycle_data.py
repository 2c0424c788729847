"""What each cycle trains on: its failures, or for a control, ordinary pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from gecp import Corpus, Example, GecpError
from gecp.plugin import Checkpoint, Context, derive_seed, log
from gecp.plugin.attacks import Noise
from gecp.plugin.runs import open_store
from gecp_csa import review
from gecp_csa.options import CsaOptions
from gecp_csa.sets import Failure, augmenting_pair, find_failures, regularization_set


@dataclass(frozen=True)
class Lesson:
    phase: str
    pairs: Sequence[Example]
    title: str
    failures: int | None = None
    steps: tuple[int | None, int | None] = (None, None)
    """Of training and of tuning, where they are fixed."""

    @property
    def corpus(self) -> Corpus:
        return Corpus.of(f"{len(self.pairs):,} {self.title}", self.pairs)


class Mining:
    def __init__(self, context: Context, training: Sequence[Example]) -> None:
        self._context, self._training, self._pool = context, training, training
        self._options: CsaOptions = context.options
        self._history: list[list[Failure]] = []
        rate = self._options.noise
        self._noise = Noise(context.toolkit.language.code, rate) if rate else None

    def lesson(self, cycle: int, checkpoint: Checkpoint, seconds: float | None) -> Lesson | str:
        """Or else the reason why there is none."""
        options, rng = self._options, Random(derive_seed(self._context.seed, "lesson", cycle))
        failures = chosen = self._mine(cycle, checkpoint, seconds)
        is_second = cycle > options.augment_cycles and not options.direct
        if is_second:
            chosen = regularization_set(self._history, options)
        if not chosen:
            cause = "no such failure recurs" if failures else "the model has no failures"
            return f"Stopped in cycle {cycle}: its set is empty, since {cause}."
        pairs = [augmenting_pair(failure, options.variant) for failure in chosen]
        if is_second and options.reserve < 1:
            pairs = rng.sample(pairs, round(options.reserve * len(pairs)))
        if is_second and options.reverse_pairs:
            pairs = list(Corpus.of("", pairs).reversed())
        replayed = min(round(options.replay * len(pairs)), len(self._training))
        return Lesson(
            phase="regularize" if is_second else "augment",
            pairs=[*pairs, *rng.sample(self._training, replayed)],
            title="failures and ordinary pairs" if replayed else "failures",
            failures=len(failures),
        )

    def _mine(self, cycle: int, checkpoint: Checkpoint, seconds: float | None) -> list[Failure]:
        """The first cycle decodes as much as it has time for, and later ones the same sources."""
        context, options, pool = self._context, self._options, self._noised(cycle)
        # `hard` needs to know only whether an output is wrong.
        is_brief = options.variant == "hard" and options.subset == "all"
        limit = seconds if cycle == 1 else None
        outputs = context.predict(
            f"cycle-{cycle}/predict", checkpoint, pool, limit, until_wrong=is_brief
        )
        if len(outputs) < len(pool):
            log.info(
                f"To fit the budget, the cycles look for failures in a random {len(outputs):,} "
                f"of the {len(pool):,} training pairs."
            )
            self._pool, pool = self._pool[: len(outputs)], pool[: len(outputs)]
        self._history.append(find_failures(pool, outputs, context.toolkit.words))
        if not self._noise:
            context.keep(review.FILE, lambda: review.describe(self._history, len(pool), is_brief))
        return self._history[-1]

    def _noised(self, cycle: int) -> Sequence[Example]:
        if self._noise is None:
            return self._pool
        rng = Random(derive_seed(self._context.seed, "noise", cycle))
        corrupt = self._noise.corrupt
        return [replace(e, source=corrupt(e.source, e.tokenized, rng)) for e in self._pool]


class Control:
    """Table 10 retrains for as many epochs. With `steps_of`, the cost is that run's instead."""

    def __init__(self, context: Context, training: Sequence[Example]) -> None:
        self._training, self._run = training, context.options.steps_of
        self._stages = {}
        if self._run:
            record = open_store().run(self._run)
            self._stages = open_store().stages(record.id)
            if record.status != "finished" or record.settings["method"] != "csa":
                raise GecpError(f"{self._run} is no finished CSA run. Give csa.steps_of one.")

    def lesson(self, cycle: int, checkpoint: Checkpoint, seconds: float | None) -> Lesson | str:
        fit, tune = (
            self._stages.get(f"cycle-{cycle}/{n}", {}).get("steps") for n in ("fit", "tune")
        )
        if self._run and tune is None:
            return f"Stopped after {cycle - 1} cycle(s), as run {self._run} did."
        pairs = () if self._run and not fit else self._training
        return Lesson("control", pairs, "ordinary pairs", steps=(fit, tune))
