"""One stage of training: the model fits, its threshold is tuned, and its manifest is written."""

import time
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from gecp.checkpoints.checkpoint import Checkpoint, Manifest, checksums, packages_for
from gecp.checkpoints.overlap import SEEN
from gecp.checkpoints.store import Json
from gecp.corpora.corpus import Corpus
from gecp.correction.corrector import Corrector
from gecp.evaluation.analysis import Analysis
from gecp.system.console import format_duration, log
from gecp.system.ranks import Ranks
from gecp.system.seeds import derive_seed
from gecp.training.dev_predictions import DevPredictions
from gecp.training.protocols import FitJob
from gecp.training.setup import REVERSE, Setup
from gecp.training.stages import Stages
from gecp.training.threshold import DEFAULT, SAMPLE, tune_threshold


@dataclass(frozen=True)
class FitRequest:
    """What a trainer asks of `Context.fit`."""

    name: str
    start: Checkpoint | None
    train: Corpus
    seconds: float | None
    post_training: bool
    steps: int | None
    scored: bool
    continued: bool = False


@dataclass(frozen=True)
class Fitter:
    run: str
    setup: Setup
    stages: Stages
    ranks: Ranks

    def fit(self, order: FitRequest, out: Path) -> Json:
        """The stage's result, on the leading rank."""
        name, start, settings = order.name, order.start, self.setup.settings
        architecture = self.setup.by_stage.get(name, self.setup.architecture)
        is_parallel = getattr(architecture.model, "data_parallel", False)
        if not (is_parallel or self.ranks.leads):
            return {}
        began = time.monotonic()
        steps = settings.plan.get(f"{name}.steps", order.steps or settings.steps)
        log.info(f"{name}: training on {order.train.name}.")
        job = FitJob(
            name=name,
            start=start.path if start else None,
            backbone=settings.backbone,
            train=order.train.converted(self.setup.toolkit.normalize)
            if settings.normalize
            else order.train,
            dev=self.setup.data.dev if order.scored else None,
            options=architecture.options,
            toolkit=self.setup.toolkit,
            out=out,
            scratch=self.stages.scratch(name),
            seed=derive_seed(settings.seed, name),
            post_training=order.post_training,
            deadline=None if order.seconds is None else began + order.seconds,
            steps=steps,
            horizon=settings.plan.get(f"{name}.horizon", steps),
            ranks=self.ranks if is_parallel else Ranks(),
            continued=order.continued,
        )
        if start:
            start.verify()
        fitted = architecture.model.fit(job)
        if not self.ranks.leads:
            return {}
        result = asdict(fitted) | {"temporary": not order.scored}
        threshold = start.manifest.threshold if start else DEFAULT
        if order.scored:
            threshold, scoring = self._score(name, out, threshold)
            result |= scoring
        self._describe(out, name, architecture.name, start, threshold)
        log.info(
            f"{name}: {fitted.steps:,} steps; done in {format_duration(time.monotonic() - began)}."
        )
        return result

    def scoring(self, checkpoint: str, found: Analysis, corrector: Corrector, began: float) -> Json:
        """Keep a checkpoint's outputs on dev, and give what its stage records of them."""
        DevPredictions(self.run).keep(found.examples, checkpoint, found.hypotheses)
        result = {"score": found.score.to_json(), "decoding": corrector.decoding}
        return result | {"scoring_seconds": time.monotonic() - began}

    def _score(self, name: str, folder: Path, start: float) -> tuple[float, Json]:
        began, kit, benchmark = time.monotonic(), self.setup.toolkit, self.setup.benchmark
        predictor = self.setup.architecture.model.load(folder, kit, "auto")
        settings = self.setup.settings
        corrector = Corrector(
            predictor, kit, caution=settings.caution or 1, reverse=settings.reverse
        )
        sample = benchmark.sample(SAMPLE)
        at = cache(lambda tried: sample.evaluate(corrector, tried, f"{name}: dev at {tried}"))
        if (threshold := settings.threshold) is None:
            threshold, _ = tune_threshold(lambda tried: at(tried).score, start)
        if sample is benchmark:
            analysis = at(threshold)
        else:
            analysis = benchmark.evaluate(corrector, threshold, f"{name}: all of dev")
        score = analysis.score
        log.info(f"{name}: dev {score.metric} {100 * score.value:.2f} at threshold {threshold}.")
        return threshold, self.scoring(self._checkpoint_id(name), analysis, corrector, began)

    def _describe(
        self, out: Path, name: str, model: str, start: Checkpoint | None, threshold: float
    ) -> None:
        parent, kit, data = start.id if start else None, self.setup.toolkit, self.setup.data
        if start and start.id in map(self._checkpoint_id, self.stages.temporary()):
            parent = start.manifest.parent  # so that lineage names only checkpoints that last
        inherited = start.manifest.corpora if start else ()
        (out / SEEN).write_bytes(data.seen)
        manifest = Manifest(
            id=self._checkpoint_id(name),
            model=model,
            lang=kit.language.code,
            tokenizer=kit.tokenizer_name,
            aligner=kit.aligner_name,
            packages=packages_for(model, kit.language.code, kit.tokenizer_name, kit.aligner_name),
            threshold=threshold,
            caution=self.setup.settings.caution or 1,
            run=self.run,
            parent=parent,
            reverse=self.setup.settings.reverse or name == REVERSE,
            corpora=tuple(dict.fromkeys((*inherited, *data.notes))),
            files=checksums(out),
        )
        manifest.write(out)

    def _checkpoint_id(self, stage: str) -> str:
        return f"{self.run}-{stage.replace('/', '-')}"
