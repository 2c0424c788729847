"""Compares a run's result with earlier checkpoints, and decides which is `best`.

A run scores the current best, and the checkpoint that it starts from, on its own dev set. Its
result becomes `best` only by beating the current best there.
"""

import time
from dataclasses import dataclass

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import count_seen, read_seen
from gecp.checkpoints.store import Json, RunStore
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.benchmark import correct_examples, record_score
from gecp.system.console import format_duration, log
from gecp.system.errors import GecpError
from gecp.training.fitting import Fitter

BUDGET_SHARE = 0.25  # Scoring a baseline may take this share of a run's budget.
MIN_SECONDS = 60  # It may always take this long, however small the budget is.


@dataclass(frozen=True)
class Baseline:
    """An earlier checkpoint and its score on a run's dev set."""

    checkpoint: str
    roles: tuple[str, ...]
    """`best` for the previous best, and `from` for the checkpoint that the run started from."""
    value: float | None
    """The dev score, or None if the checkpoint could not be scored."""
    note: str
    """The reason why there is no score, or why the score is too high."""


@dataclass(frozen=True)
class BaselineComparison:
    fitter: Fitter
    store: RunStore

    def open(self) -> None:
        """Score the baselines before training, so that a budget covers the time that they take."""
        for checkpoint in self._roles():
            self._stage(checkpoint)

    def _stage(self, checkpoint: str) -> Json:
        """Return a baseline's stage, which has its `score`, or else a `note` that says why not."""
        return self.fitter.stages.value(f"baselines/{checkpoint}", lambda: self._score(checkpoint))

    def decide(self, result: Checkpoint, score: Score) -> tuple[list[Baseline], str]:
        """Return the baselines, and what became of `best`, which other runs may have changed."""
        setup, baselines = self.fitter.setup, []
        for checkpoint, roles in self._roles().items():
            stage = self._stage(checkpoint)
            value = stage["score"]["value"] if "score" in stage else None
            baselines.append(Baseline(checkpoint, roles, value, stage["note"]))
        if setup.settings.reverse:
            return baselines, ""
        return baselines, self.fitter.ranks.lead(lambda: self._verdict(result, score, baselines))

    def _verdict(self, result: Checkpoint, score: Score, baselines: list[Baseline]) -> str:
        lang, dev = result.manifest.lang, self.fitter.setup.data.dev
        previous = next((baseline for baseline in baselines if "best" in baseline.roles), None)
        # On a dev set without errors, a model that never edits would beat any other.
        has_hits = score.counts is None or score.counts.tp > 0
        if previous and previous.value is not None and score.value > previous.value and has_hits:
            self.store.promote(lang, dev, score)
        best = self.store.current_best(lang)
        assert best
        if best.checkpoint == result.id:
            is_new = previous is None or previous.checkpoint != result.id
            return f"`best` {'is now' if is_new else 'stays'} {result.id}."
        if previous is None or best.checkpoint != previous.checkpoint:
            return f"`best` is {best.checkpoint}, which has the highest score on {best.data}."
        if previous.value is not None:
            return f"`best` stays {best.checkpoint}, which this run did not beat on {dev.name}."
        return (
            f"`best` stays {best.checkpoint}, which could not be compared. To compare on the data "
            f"that chose it, give {best.data} to: gecp evaluate {result.id} --data DATA "
            f"--metric {best.metric}"
        )

    def _roles(self) -> dict[str, tuple[str, ...]]:
        """Return the roles of each baseline, by its checkpoint's id."""
        setup = self.fitter.setup
        if setup.settings.reverse:
            return {}
        best = self.fitter.ranks.lead(lambda: self.store.current_best(setup.toolkit.language.code))
        roles: dict[str, tuple[str, ...]] = {}
        if best and best.run != self.fitter.run:
            roles[best.checkpoint] = ("best",)
        elif best:  # On the deciding benchmark itself, the run has overtaken its baselines already.
            stages = self.fitter.stages.results.values()
            roles = {stage["baseline"]: ("best",) for stage in stages if stage.get("reigned")}
        if setup.start:
            roles[setup.start.id] = (*roles.get(setup.start.id, ()), "from")
        return roles

    def _score(self, name: str) -> Json:
        setup, started = self.fitter.setup, time.monotonic()
        benchmark, budget = setup.benchmark, setup.settings.budget
        best = self.store.current_best(setup.toolkit.language.code)
        result = {"baseline": name, "reigned": bool(best and best.checkpoint == name)}
        start = setup.start if setup.start and setup.start.id == name else None
        allowed = None if start or budget is None else max(BUDGET_SHARE * budget, MIN_SECONDS)
        log.info(f"Scoring {name} on {setup.data.dev.name}, to compare the result with.")
        try:
            checkpoint = start or find_checkpoint(name)
            corrector = Corrector.open(checkpoint)
            # Unlike `isinstance`, `offers` also sees through a wrapper around a remote predictor.
            if corrector.offers("remote"):
                raise GecpError("Scoring it would send the dev set to another machine.")
            deadline = allowed and started + allowed
            outputs = correct_examples(corrector, benchmark.annotated, name, deadline)
            if allowed and len(outputs) < len(benchmark.annotated):
                raise GecpError(f"Scoring it takes over {format_duration(allowed)} of the budget.")
        except Exception as error:  # No fault of another model's plugin may end this run.
            return result | {"note": str(error) if isinstance(error, GecpError) else repr(error)}
        analysis, dev = benchmark.scored(outputs), setup.data.dev
        record_score(self.store, checkpoint, dev, "test", analysis.score, corrector.decoding)
        seen = count_seen(read_seen(checkpoint.path), dev)
        result["note"] = f"It was trained on {seen:,} of these sentences." * bool(seen)
        return result | self.fitter.scorer.record(name, analysis, corrector, started)
