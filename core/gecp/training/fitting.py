"""Runs one stage of training: fits the model, tunes its threshold and writes its manifest."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gecp.checkpoints.card import write_card
from gecp.checkpoints.checkpoint import Checkpoint, Manifest, checksums, packages_for
from gecp.checkpoints.overlap import SEEN
from gecp.checkpoints.sharing import share_files
from gecp.checkpoints.store import CLEAN, Json
from gecp.corpora.corpus import Corpus
from gecp.correction.corrector import Corrector
from gecp.extensions.catalog import catalog
from gecp.system.console import format_duration, log
from gecp.system.ranks import Ranks
from gecp.system.seeds import derive_seed
from gecp.text.toolkit import Toolkit
from gecp.training.protocols import DataParallel, FitJob, Model, Writer
from gecp.training.scoring import Scorer
from gecp.training.setup import Setup
from gecp.training.stages import Stages
from gecp.training.threshold import DEFAULT
from gecp.training.tracking import Trackers


@dataclass(frozen=True)
class FitRequest:
    """The arguments of `Context.fit` or `Context.fit_and_score`."""

    name: str
    start: Checkpoint | None
    train: Corpus
    seconds: float | None
    post_training: bool
    steps: int | None
    scored: bool
    continued: bool = False
    averaged: bool = False
    reverse: bool = False


@dataclass(frozen=True)
class Fitter:
    run: str
    setup: Setup
    stages: Stages
    ranks: Ranks
    trackers: Trackers

    def fit(self, request: FitRequest, out: Path) -> Json:
        """Run the stage. Return its record on the leading rank, and an empty one on the others."""
        name, start, settings = request.name, request.start, self.setup.settings
        architecture = self.setup.by_stage.get(name, self.setup.architecture)
        model, toolkit = architecture.model, self.setup.toolkit
        is_parallel = isinstance(model, DataParallel) and model.data_parallel
        if not (is_parallel or self.ranks.leads):
            return {}
        started = time.monotonic()
        steps = settings.plan.get(f"{name}.steps", request.steps or settings.steps)
        log.info(f"{name}: training on {request.train.name}.")
        job = FitJob(
            name=name,
            start=start.path if start else None,
            backbone=architecture.backbone,
            train=request.train.converted(toolkit.normalize)
            if settings.normalize
            else request.train,
            dev=self._to_correct() if request.scored else None,
            options=architecture.options,
            toolkit=toolkit,
            out=out,
            scratch=self.stages.scratch(name),
            seed=derive_seed(settings.seed, name),
            post_training=request.post_training,
            deadline=None if request.seconds is None else started + request.seconds,
            steps=steps,
            horizon=settings.plan.get(f"{name}.horizon", steps),
            ranks=self.ranks if is_parallel else Ranks(),
            continued=request.continued,
            averaged=request.averaged,
            track=self._track,
        )
        if start:
            start.verify()
        fitted = model.fit(job)
        if not self.ranks.leads:
            return {}
        result = asdict(fitted) | {"temporary": not request.scored}
        threshold = start.manifest.threshold if start else DEFAULT
        (out / SEEN).write_bytes(self.setup.data.seen)
        files = checksums(out)
        if start:
            share_files(out, files, start)
        if request.scored:
            threshold, scoring = self._score(name, model, out, threshold)
            result |= scoring
            self._track_score(fitted.steps, result, threshold)
        manifest = self._write_manifest(
            out, name, architecture.name, start, threshold, files, reverse=request.reverse
        )
        if request.scored:
            self._write_card(out, manifest, result)
        elapsed = format_duration(time.monotonic() - started)
        log.info(f"{name}: {fitted.steps:,} steps; done in {elapsed}.")
        return result

    def derive(self, name: str, parents: Sequence[Checkpoint], write: Writer, out: Path) -> Json:
        """Run a stage that makes a checkpoint from others. Only the leading rank works."""
        if not self.ranks.leads:
            return {}
        written = write(out, self.setup.toolkit)
        (out / SEEN).write_bytes(self.setup.data.seen)
        files, model = checksums(out), catalog().load("model", written.model)()
        threshold, result = self._score(name, model, out, written.threshold)
        self._track_score(0, result, threshold)
        first, *others = parents
        manifest = self._write_manifest(out, name, written.model, first, threshold, files, others)
        self._write_card(out, manifest, result)
        return result

    @property
    def scorer(self) -> Scorer:
        return Scorer(self.run, self.setup)

    def _track(self, step: int, values: Mapping[str, float]) -> None:
        """The steps of a curve count on from those of the finished stages."""
        earlier = sum(result.get("steps", 0) for result in self.stages.results.values())
        self.trackers.log(earlier + step, values)

    def _track_score(self, step: int, result: Json, threshold: float) -> None:
        score = result["score"]
        values = {score["metric"]: score["value"], "threshold": threshold}
        values |= {key: score[key] for key in ("precision", "recall") if key in score}
        if alarms := result.get("false_alarms"):
            values["false_alarms"] = alarms["value"]
        self._track(step, {f"dev/{key}": value for key, value in values.items()})

    def _to_correct(self) -> Corpus:
        """Return all the sentences that are corrected after a scored stage."""
        data, is_limited = self.setup.data, self.setup.settings.max_false_alarms is not None
        return Corpus.joined([data.dev, data.clean]) if is_limited else data.dev

    def _score(self, name: str, model: Model, folder: Path, start: float) -> tuple[float, Json]:
        started, toolkit, settings = time.monotonic(), self.setup.toolkit, self.setup.settings
        predictor = model.load(folder, toolkit, "auto")
        corrector = Corrector(predictor, toolkit, start, settings.caution or 1, settings.reverse)
        return self.scorer.tune(name, self._checkpoint_id(name), corrector, started)

    def _write_manifest(
        self,
        out: Path,
        name: str,
        model: str,
        start: Checkpoint | None,
        threshold: float,
        files: Json,
        others: Sequence[Checkpoint] = (),
        reverse: bool = False,
    ) -> Manifest:
        parent, toolkit, data = start.id if start else None, self.setup.toolkit, self.setup.data
        if start and start.id in map(self._checkpoint_id, self.stages.temporary()):
            parent = start.manifest.parent  # Lineage names only the checkpoints that last.
        inherited = start.manifest.corpora if start else ()
        return write_manifest(
            out,
            model,
            toolkit,
            id=self._checkpoint_id(name),
            threshold=threshold,
            caution=self.setup.settings.caution or 1,
            run=self.run,
            parent=parent,
            other_parents=tuple(other.id for other in others),
            reverse=self.setup.settings.reverse or reverse,
            corpora=tuple(dict.fromkeys((*inherited, *data.notes))),
            files=files,
        )

    def _write_card(self, out: Path, manifest: Manifest, result: Json) -> None:
        data, threshold = self.setup.data, {"threshold": manifest.threshold}
        scores = [{"data": data.dev.name, "role": "dev", **result["score"], **threshold}]
        if alarms := result.get("false_alarms"):
            scores.append({"data": data.clean.name, "role": CLEAN, **alarms, **threshold})
        write_card(out, manifest, scores, self.setup.to_json())

    def _checkpoint_id(self, stage: str) -> str:
        return f"{self.run}-{stage.replace('/', '-')}"


def write_manifest(folder: Path, model: str, toolkit: Toolkit, **fields: Any) -> Manifest:
    """Write a checkpoint's manifest, and a model card without scores."""
    lang, tokenizer, aligner = toolkit.language.code, toolkit.tokenizer_name, toolkit.aligner_name
    fields |= {"packages": packages_for(model, lang, tokenizer, aligner)}
    manifest = Manifest(model=model, lang=lang, tokenizer=tokenizer, aligner=aligner, **fields)
    manifest.write(folder)
    write_card(folder, manifest)
    return manifest
