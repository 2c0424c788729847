"""Decides `best` head to head. A run scores the reigning best, and the checkpoint that it starts
from, on its own dev set, and its result becomes `best` only by beating the first of them there."""

import time
from dataclasses import dataclass

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import count_seen, read_seen
from gecp.checkpoints.store import Json, RunStore
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.benchmark import correct_examples
from gecp.system.console import format_duration, log
from gecp.system.errors import GecpError
from gecp.training.fitting import Fitter

BUDGET_SHARE = 0.25  # A baseline may take this share of a run's budget,
LEAST_SECONDS = 60  # or else this long.


@dataclass(frozen=True)
class Baseline:
    """An earlier checkpoint on a run's dev set."""

    checkpoint: str
    roles: tuple[str, ...]
    """`best` for the reigning best, and `from` for the checkpoint that the run started from."""
    value: float | None
    """None if it could not be scored."""
    note: str
    """Why it has no score, or what flatters its score."""


@dataclass(frozen=True)
class BaselineComparison:
    fitter: Fitter
    store: RunStore

    def open(self) -> None:
        """Score the baselines before training, so that a budget covers the time that they take."""
        for checkpoint in self._entrants():
            self._stage(checkpoint)

    def _stage(self, checkpoint: str) -> Json:
        """A baseline's stage: its `score` or, without one, a `note` that says why."""
        return self.fitter.stages.value(f"baselines/{checkpoint}", lambda: self._score(checkpoint))

    def decide(self, result: Checkpoint, score: Score) -> tuple[list[Baseline], str]:
        """The baselines, and what became of `best`. Another run may have moved it since `open`."""
        setup, baselines = self.fitter.setup, []
        for checkpoint, roles in self._entrants().items():
            found = self._stage(checkpoint)
            value = found["score"]["value"] if "score" in found else None
            baselines.append(Baseline(checkpoint, roles, value, found["note"]))
        if setup.settings.reverse:
            return baselines, ""
        return baselines, self.fitter.ranks.lead(lambda: self._verdict(result, score, baselines))

    def _verdict(self, result: Checkpoint, score: Score, baselines: list[Baseline]) -> str:
        lang, dev = result.manifest.lang, self.fitter.setup.data.dev
        holder = next((baseline for baseline in baselines if "best" in baseline.roles), None)
        # On a dev set without errors, a model that never edits would beat any other.
        has_hits = score.counts is None or score.counts.tp > 0
        if holder and holder.value is not None and score.value > holder.value and has_hits:
            self.store.promote(lang, dev, score)
        best = self.store.current_best(lang)
        assert best
        if best.checkpoint == result.id:
            is_new = holder is None or holder.checkpoint != result.id
            return f"`best` {'is now' if is_new else 'stays'} {result.id}."
        if holder is None or best.checkpoint != holder.checkpoint:
            return f"`best` is {best.checkpoint}, which has the highest score on {best.data}."
        if holder.value is not None:
            return f"`best` stays {best.checkpoint}, which this run did not beat on {dev.name}."
        return (
            f"`best` stays {best.checkpoint}, which could not be compared. To compare on the data "
            f"that chose it, give {best.data} to: gecp evaluate {result.id} --data DATA "
            f"--metric {best.metric}"
        )

    def _entrants(self) -> dict[str, tuple[str, ...]]:
        setup = self.fitter.setup
        if setup.settings.reverse:
            return {}
        best = self.fitter.ranks.lead(lambda: self.store.current_best(setup.toolkit.language.code))
        found: dict[str, tuple[str, ...]] = {}
        if best and best.run != self.fitter.run:
            found[best.checkpoint] = ("best",)
        elif best:  # On the deciding benchmark itself, the run has overtaken its baselines already.
            results = self.fitter.stages.results
            found = {own["baseline"]: ("best",) for own in results.values() if own.get("reigned")}
        if setup.start:
            found[setup.start.id] = (*found.get(setup.start.id, ()), "from")
        return found

    def _score(self, name: str) -> Json:
        setup, began = self.fitter.setup, time.monotonic()
        benchmark, budget = setup.benchmark, setup.settings.budget
        best = self.store.current_best(setup.toolkit.language.code)
        result = {"baseline": name, "reigned": bool(best and best.checkpoint == name)}
        start = setup.start if setup.start and setup.start.id == name else None
        allowed = None if start or budget is None else max(BUDGET_SHARE * budget, LEAST_SECONDS)
        log.info(f"Scoring {name} on {setup.data.dev.name}, to compare the result with.")
        try:
            checkpoint = start or find_checkpoint(name)
            corrector = Corrector.open(checkpoint)
            if corrector.offers("remote"):
                raise GecpError("Scoring it would send the dev set to another machine.")
            outputs = correct_examples(
                corrector, benchmark.annotated, name, allowed and began + allowed
            )
            if len(outputs) < len(benchmark.annotated):
                raise GecpError(
                    f"Scoring it takes over {format_duration(allowed or 0)} of the budget."
                )
        except Exception as error:  # No fault of another model's plugin may end this run.
            return result | {"note": str(error) if isinstance(error, GecpError) else repr(error)}
        analysis = benchmark.scored(outputs)
        decoding = {"threshold": corrector.threshold, "engine": "auto"} | corrector.decoding
        self.store.add_checkpoint(checkpoint)
        self.store.add_score(name, setup.data.dev, "test", analysis.score, decoding)
        seen = count_seen(read_seen(checkpoint.path), setup.data.dev)
        result["note"] = f"It was trained on {seen:,} of these sentences." * bool(seen)
        return result | self.fitter.scoring(name, analysis, corrector, began)
