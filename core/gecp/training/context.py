"""What a trainer works with: corpora, checkpoints, a clock, and stages that can be replayed."""

import json
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.store import ATTACKED, CLEAN, Cycle, Json, RunStore
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector, warn_of_faults
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.benchmark import Benchmark, correct_examples, record_score
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.jsonfiles import read_json, write_json
from gecp.system.options import Options
from gecp.system.ranks import Ranks
from gecp.training.baselines import BaselineComparison
from gecp.training.dev_predictions import DevPredictions
from gecp.training.fitting import FitRequest, Fitter
from gecp.training.protocols import Writer
from gecp.training.setup import Architecture, Setup
from gecp.training.stages import Stages
from gecp.training.tracking import Trackers

_RESTORE = "Restore it from a copy, or start a new run."
CLOSING_SECONDS = 8  # This much of a budget is kept for the last records and sample corrections.


@dataclass(frozen=True)
class Scored:
    """A registered checkpoint and its dev score."""

    checkpoint: Checkpoint
    """The checkpoint."""
    score: Score
    """The checkpoint's score on the run's dev set."""
    false_alarms: Score | None = None
    """The share of the run's clean sentences that the checkpoint changes, if the run limits it."""


@dataclass(frozen=True)
class Outcome:
    """The result of `Trainer.run`."""

    best: Scored
    """The checkpoint that the run returns."""
    remark: str = ""
    """Why the trainer stopped, and anything else that the user should read at the end."""


class Context:
    """A run, as its trainer sees it. The core creates the context and passes it to `Trainer.run`.

    Each method that takes a `name` is a stage, which runs once and is recorded. A resumed run calls
    the trainer again, and finished stages return their recorded results. So a trainer must call its
    stages in the same order every time, and take all its randomness from `seed`.

    Args:
        run: The run's id.
        setup: The run's resolved settings, components and data.
        store: The registry.
        ranks: The processes of the run.
        started: The `time.monotonic()` from which the budget is counted.
        trackers: The trackers that get the run's curves.

    Example:
        ```python
        def run(self, context):
            base = train_supervised(context, share=0.8)
            data, seconds = context.data.train, context.time_left()
            again = context.fit_and_score("again", base.checkpoint, data, seconds)
            return Outcome(max(base, again, key=lambda scored: scored.score.value))
        ```
    """

    def __init__(
        self,
        run: str,
        setup: Setup,
        store: RunStore,
        ranks: Ranks,
        started: float,
        trackers: Trackers | None = None,
    ) -> None:
        self.run = run
        """The run's id."""
        self.options: Any = setup.trainer_options
        """An instance of the trainer's `options` class."""
        self.data = setup.data
        """The run's corpora: `train` and `dev`, and `pretrain` and `tune` if it has them."""
        self.noise = setup.settings.noise
        """The run's `noise` settings."""
        self.shares = setup.settings.shares
        """The run's `shares` settings, which divide a budget between the supervised stages."""
        self.toolkit = setup.toolkit
        """The run's language, tokenizer and aligner."""
        self.start = setup.start
        """The checkpoint that the user named with `--from`."""
        self.seed = setup.settings.seed
        """The run's seed. Derive other seeds from it with `derive_seed`."""
        self.scoring_seconds = 0.0
        """The number of seconds that the latest scoring on dev took."""
        self.cycles: list[Cycle] = []
        """The cycles that have been recorded so far."""
        self.plan: dict[str, int] = {}
        """The choices that depended on the clock, with which the run can be repeated exactly."""
        self.stages = Stages(store, run, home_folder() / "runs" / run, ranks)
        self._fitter = Fitter(run, setup, self.stages, ranks, trackers or Trackers())
        self.comparison = BaselineComparison(self._fitter, store)
        """The core's own comparison with earlier checkpoints. A trainer has no use for it."""
        self._setup = setup
        self._store = store
        self._ranks = ranks
        self._started = started

    def time_left(self, share: float = 1.0) -> float | None:
        """Tell how much of the budget is left.

        Args:
            share: The share of the remaining time to return.

        Returns:
            The number of seconds, or None if the run has no budget.
        """
        budget = self._setup.settings.budget
        if budget is None:
            return None
        return share * max(budget - CLOSING_SECONDS - (time.monotonic() - self._started), 0)

    def decide(self, name: str, choose: Callable[[], int]) -> int:
        """Make a choice that depends on the clock once, so that a resume or a repeat keeps it.

        Args:
            name: The stage's name, which must be unique in the run.
            choose: A function that makes the choice. Only the leading rank calls it.

        Returns:
            The recorded choice.
        """
        given = self._setup.settings.plan.get(name)
        result = self.stages.value(name, lambda: {"value": choose() if given is None else given})
        self.plan[name] = result["value"]
        return self.plan[name]

    def fit(
        self,
        name: str,
        start: Checkpoint | None,
        train: Corpus,
        seconds: float | None,
        *,
        post_training: bool = False,
        steps: int | None = None,
        continued: bool = False,
        averaged: bool = False,
        reverse: bool = False,
    ) -> Checkpoint:
        """Train weights for a later stage. They are not scored, and are removed when the run ends.

        Args:
            name: The stage's name, which must be unique in the run.
            start: The checkpoint to continue from, or None to start from the backbone.
            train: The pairs to train on.
            seconds: The time that the stage may take, or None for no limit.
            post_training: Whether `start` is already trained, so that this stage only refines it.
            steps: A fixed number of training steps, which overrides `seconds`.
            continued: Whether another stage of ordinary training continues from these weights.
            averaged: Whether the model may end by averaging its weights with those of `start`.
            reverse: Whether the model learns to make the pairs' errors. It then runs without the
                guards against harmful edits.

        Returns:
            The temporary checkpoint.
        """
        pairs = train.reversed() if reverse else train
        request = FitRequest(name, start, pairs, seconds, post_training, steps, scored=False)
        self._fit(replace(request, continued=continued, averaged=averaged, reverse=reverse))
        return Checkpoint.open(self.stages.path(name))

    def fit_and_score(
        self,
        name: str,
        start: Checkpoint | None,
        train: Corpus,
        seconds: float | None,
        *,
        post_training: bool = False,
        steps: int | None = None,
        settings: Mapping[str, Any] | None = None,
        averaged: bool = False,
        model: str | None = None,
        backbone: str | None = None,
    ) -> Scored:
        """Train, tune the threshold on dev, and register the checkpoint.

        Args:
            name: The stage's name, which must be unique in the run.
            start: The checkpoint to continue from, or None to start from the backbone.
            train: The pairs to train on.
            seconds: The time that the stage may take, scoring included, or None for no limit.
            post_training: Whether `start` is already trained, so that this stage only refines it.
            steps: A fixed number of training steps, which overrides `seconds`.
            settings: The model's settings that differ in this stage.
            averaged: Whether the model may end by averaging its weights with those of `start`.
            model: Another architecture than the run's, which has only the given `settings`.
            backbone: The backbone of that architecture. The default is the language's.

        Returns:
            The checkpoint and its dev score.
        """
        if model:
            lang = self.toolkit.language.code
            self._setup.by_stage[name] = Architecture.load(model, lang, settings or {}, backbone)
        elif settings:
            self._setup.by_stage[name] = self._setup.architecture.changed(settings)
        request = FitRequest(name, start, train, seconds, post_training, steps, scored=True)
        result = self._fit(replace(request, averaged=averaged))
        return self._register(Checkpoint.open(self.stages.path(name)), result)

    def derive(self, name: str, parents: Sequence[Checkpoint], write: Writer) -> Scored:
        """Make a checkpoint from several of this run's, tune its threshold, and register it.

        Args:
            name: The stage's name, which must be unique in the run.
            parents: The checkpoints that it is made from.
            write: The function that writes the model's files, as for `derive_checkpoint`.

        Returns:
            The checkpoint and its dev score.
        """
        result = self.stages.folder(name, partial(self._fitter.derive, name, parents, write))
        return self._register(Checkpoint.open(self.stages.path(name)), result)

    def score(self, name: str, checkpoint: Checkpoint) -> Scored:
        """Score a checkpoint from outside this run on dev, at the checkpoint's own threshold.

        Args:
            name: The stage's name, which must be unique in the run.
            checkpoint: The checkpoint to score.

        Returns:
            The checkpoint and its dev score.
        """

        def compute() -> Json:
            if "score" in (baseline := self.stages.results.get(f"baselines/{checkpoint.id}", {})):
                return {key: baseline[key] for key in ("score", "decoding", "scoring_seconds")}
            started = time.monotonic()
            corrector = Corrector.open(checkpoint)
            analysis = self._setup.benchmark.evaluate(corrector, None, name)
            return self._fitter.scorer.record(checkpoint.id, analysis, corrector, started)

        return self._register(checkpoint, self.stages.value(name, compute))

    def predict(
        self,
        name: str,
        checkpoint: Checkpoint,
        examples: Sequence[Example],
        seconds: float | None,
        threshold: float | None = None,
        decoding: Mapping[str, Any] | None = None,
        *,
        until_wrong: bool = False,
    ) -> list[str]:
        """Correct the sources of examples with a checkpoint. The ranks share the work.

        Args:
            name: The stage's name, which must be unique in the run.
            checkpoint: The checkpoint to correct with.
            examples: The examples to correct.
            seconds: The time that the stage may take, or None for no limit.
            threshold: The confidence threshold. The default is the checkpoint's.
            decoding: Decoding settings to override, such as `{"beam": 5}`.
            until_wrong: Whether an output that is certain to miss its reference may be the source.

        Returns:
            The outputs of all the examples, or of as many of the first as fit the time.
        """
        planned = self._setup.settings.plan.get(f"{name}.sentences")

        def fill(out: Path) -> Json:
            deadline = None if seconds is None or planned else time.monotonic() + seconds
            corrector = Corrector.open(checkpoint, decoding=decoding)
            outputs = correct_examples(
                corrector, examples[:planned], name, deadline, threshold, until_wrong, self._ranks
            )
            warn_of_faults(sum(self._ranks.gather(corrector.faults), Counter[str]()))
            if self._ranks.leads:
                (out / "outputs.json").write_text(json.dumps(outputs), encoding="ascii")
            return {"sentences": len(outputs)}

        self.plan[f"{name}.sentences"] = self.stages.folder(name, fill)["sentences"]
        return read_json(self.stages.path(name) / "outputs.json", list[str], _RESTORE)

    def remember(self, name: str, compute: Callable[[], list[Any]]) -> list[Any]:
        """Do other slow work once, so that a resumed run does not repeat it.

        Args:
            name: The stage's name, which must be unique in the run.
            compute: Returns a list of JSON values. Only the leading rank calls it.

        Returns:
            The recorded list.
        """

        def fill(out: Path) -> Json:
            if self._ranks.leads:
                (out / "values.json").write_text(json.dumps(compute()), encoding="ascii")
            return {}

        self.stages.folder(name, fill)
        return read_json(self.stages.path(name) / "values.json", list[Any], _RESTORE)

    def analyze(
        self, name: str, checkpoint: Checkpoint, attacked: Corpus | None = None
    ) -> Analysis:
        """Analyze a scored checkpoint's output on dev, as for a test of significance.

        Args:
            name: The stage's name, which must be unique in the run.
            checkpoint: A checkpoint from `fit_and_score` or `score`.
            attacked: An attacked copy of dev, to correct instead. Its score is registered.

        Returns:
            The analysis by the run's metric.
        """
        benchmark = self._setup.benchmark
        if attacked is None:
            kept, size = DevPredictions(self.run), len(benchmark.annotated)
            if outputs := self._ranks.lead(lambda: kept.outputs(checkpoint.id, size)):
                return benchmark.scored(outputs)
            return benchmark.scored(self.predict(name, checkpoint, benchmark.annotated, None))
        benchmark = Benchmark(attacked, self.toolkit, self._setup.settings.metric)
        analysis = benchmark.scored(self.predict(name, checkpoint, benchmark.annotated, None))
        store, score = self._store, analysis.score
        self._ranks.lead(lambda: record_score(store, checkpoint, attacked, ATTACKED, score, {}))
        return analysis

    def require_model_setting(self, key: str) -> None:
        """Refuse, before any training, a model that lacks a setting which a later stage needs.

        Args:
            key: The name of the setting in the model's `options` class.

        Raises:
            GecpError: The model has no such setting.
        """
        model = self._setup.architecture
        if key not in type(model.options).model_fields:
            raise GecpError(
                f"This method needs the setting {key!r}, which the model {model.name!r} lacks. "
                "Choose another --model or --method."
            )

    def keep(self, file: str, make: Callable[[], Json]) -> None:
        """Write a JSON file into the run's folder, replacing any earlier file of that name.

        Args:
            file: The file's name.
            make: A function that returns the content. Only the leading rank calls it.
        """
        self._ranks.lead(lambda: write_json(self.stages.path(file), make()))

    def record(self, cycle: Cycle) -> None:
        """Add a row to the run's table of cycles.

        Args:
            cycle: The row. Recording it again in a resumed run does not repeat it in the registry.
        """
        self.cycles.append(cycle)
        self._ranks.lead(lambda: self._store.add_cycle(self.run, cycle))

    def _fit(self, request: FitRequest) -> Json:
        result = self.stages.folder(request.name, lambda out: self._fitter.fit(request, out))
        self.plan |= {f"{request.name}.{key}": result[key] for key in ("steps", "horizon")}
        return result

    def _register(self, checkpoint: Checkpoint, result: Json) -> Scored:
        score = Score.from_json(result["score"])
        self.scoring_seconds = result["scoring_seconds"]
        role = "reverse" if checkpoint.manifest.reverse else "dev"
        store, dev, decoding = self._store, self.data.dev, result["decoding"]
        self._ranks.lead(lambda: record_score(store, checkpoint, dev, role, score, decoding))
        if "false_alarms" not in result:
            return Scored(checkpoint, score)
        alarms, clean = Score.from_json(result["false_alarms"]), self.data.clean
        self._ranks.lead(lambda: record_score(store, checkpoint, clean, CLEAN, alarms, decoding))
        return Scored(checkpoint, score, alarms)


class Trainer(Protocol):
    """A training method, which `--method` names. The core calls its class without arguments."""

    options: type[Options]
    """The class of the settings under the trainer's name in a recipe."""

    def run(self, context: Context) -> Outcome:
        """Train through the context. A resumed run calls this again, and finished stages replay.

        Args:
            context: The run's data, clock and stages.

        Returns:
            The checkpoint that the run returns, and a remark for the user.
        """
