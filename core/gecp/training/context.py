"""All that a trainer sees: corpora, checkpoints, a clock, and stages that can be replayed."""

import json
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.store import Cycle, Json, RunStore
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector, warn_of_faults
from gecp.evaluation.benchmark import correct_examples
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.jsonfiles import read_json, write_json
from gecp.system.options import Options
from gecp.system.ranks import Ranks
from gecp.training.baselines import BaselineComparison
from gecp.training.fitting import FitRequest, Fitter
from gecp.training.setup import Setup
from gecp.training.stages import Stages

CLOSING_SECONDS = 8  # of a budget are kept for the last records and the sample corrections


@dataclass(frozen=True)
class Scored:
    """A registered checkpoint and its dev score."""

    checkpoint: Checkpoint
    score: Score


@dataclass(frozen=True)
class Outcome:
    best: Scored
    remark: str = ""
    """Why the trainer stopped, and anything else that the user should read at the end."""


class Context:
    """Each method that takes a `name` is a stage. Call them in the same order on every replay."""

    def __init__(
        self, run: str, setup: Setup, store: RunStore, ranks: Ranks, started: float
    ) -> None:
        self.run = run
        self.options: Any = setup.trainer_options
        self.data = setup.data
        self.noise = setup.settings.noise
        self.shares = setup.settings.shares
        self.toolkit = setup.toolkit
        self.start = setup.start
        """The checkpoint that the user named with `--from`."""
        self.seed = setup.settings.seed
        self.scoring_seconds = 0.0
        """How long the latest scoring on dev took."""
        self.cycles: list[Cycle] = []
        self.plan: dict[str, int] = {}
        self.stages = Stages(store, run, home_folder() / "runs" / run, ranks)
        self._fitter = Fitter(run, setup, self.stages, ranks)
        self.comparison = BaselineComparison(self._fitter, store)
        """The core's own comparison with earlier checkpoints. A trainer has no use for it."""
        self._setup = setup
        self._store = store
        self._ranks = ranks
        self._started = started

    def time_left(self, share: float = 1.0) -> float | None:
        """A share of the seconds that the budget has left, or None without a budget."""
        budget = self._setup.settings.budget
        if budget is None:
            return None
        return share * max(budget - CLOSING_SECONDS - (time.monotonic() - self._started), 0)

    def decide(self, name: str, choose: Callable[[], int]) -> int:
        """Make a choice that depends on the clock once, so that a resume or a repeat keeps it."""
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
    ) -> Checkpoint:
        """Train weights for a later stage to use. They are removed when the run ends.

        `continued` tells the model that ordinary training goes on from them.
        """
        self._fit(FitRequest(name, start, train, seconds, post_training, steps, False, continued))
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
    ) -> Scored:
        """Train, tune the threshold on dev and register the checkpoint, all within `seconds`.

        `steps` fixes its length. `settings` are those of the model that differ in this stage.
        """
        if settings:
            self._setup.by_stage[name] = self._setup.architecture.changed(settings)
        result = self._fit(
            FitRequest(name, start, train, seconds, post_training, steps, scored=True)
        )
        return self._register(Checkpoint.open(self.stages.path(name)), result)

    def score(self, name: str, checkpoint: Checkpoint) -> Scored:
        """Score a checkpoint from outside this run on dev, with its own threshold."""

        def compute() -> Json:
            if "score" in (baseline := self.stages.results.get(f"baselines/{checkpoint.id}", {})):
                return {key: baseline[key] for key in ("score", "decoding", "scoring_seconds")}
            began = time.monotonic()
            corrector = Corrector.open(checkpoint)
            analysis = self._setup.benchmark.evaluate(corrector, None, name)
            return self._fitter.scoring(checkpoint.id, analysis, corrector, began)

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
        """Correct the examples' sources: all of them or, given `seconds`, the first so many.

        With `until_wrong`, an output that is sure to miss its reference may be just its source.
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
        advice = "Restore it from a copy, or start a new run."
        return read_json(self.stages.path(name) / "outputs.json", list[str], advice)

    def require_model_setting(self, key: str) -> None:
        """Refuse a model that lacks a setting which a later stage needs."""
        own = self._setup.architecture
        if key not in type(own.options).model_fields:
            raise GecpError(
                f"This method needs the setting {key!r}, which the model {own.name!r} lacks. "
                "Choose another --model or --method."
            )

    def keep(self, file: str, make: Callable[[], Json]) -> None:
        """Write JSON into the run's folder, in place of an earlier file."""
        self._ranks.lead(lambda: write_json(self.stages.path(file), make()))

    def record(self, cycle: Cycle) -> None:
        """Add a line to the run's table."""
        self.cycles.append(cycle)
        self._ranks.lead(lambda: self._store.add_cycle(self.run, cycle))

    def _fit(self, order: FitRequest) -> Json:
        result = self.stages.folder(order.name, lambda out: self._fitter.fit(order, out))
        self.plan |= {f"{order.name}.{key}": result[key] for key in ("steps", "horizon")}
        return result

    def _register(self, checkpoint: Checkpoint, result: Json) -> Scored:
        score = Score.from_json(result["score"])
        self.scoring_seconds = result["scoring_seconds"]
        decoding = {"threshold": checkpoint.manifest.threshold, "engine": "auto"}
        decoding |= result["decoding"]
        role = "reverse" if checkpoint.manifest.reverse else "dev"

        def register() -> None:
            self._store.add_checkpoint(checkpoint)
            self._store.add_score(checkpoint.id, self.data.dev, role, score, decoding)

        self._ranks.lead(register)
        return Scored(checkpoint, score)


class Trainer(Protocol):
    options: type[Options]
    """The settings under the trainer's name in a recipe."""

    def run(self, context: Context) -> Outcome:
        """Train through the context. A resumed run calls this again; finished stages replay."""
