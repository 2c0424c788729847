"""ESD+ESC as a model plugin. The two networks share no weights, but learn from the same batches."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from gecp.errors import GecpError
from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_esdesc.detector import Detector
from gecp_esdesc.marks import MARKS, in_groups, span_lesson
from gecp_esdesc.predictor import SpanPredictor, shared_limit
from gecp_esdesc.spans import gold_flags, runs, sampled_flags
from gecp_torch import loop, machine
from gecp_torch.backbone import is_encoder_decoder, set_dropout, train_top_layers
from gecp_torch.generator.generator import Generator, Lesson
from gecp_torch.generator.options import GeneratorOptions
from gecp_torch.generator.rewriter import Rewriter, whole_lesson
from gecp_torch.pairs import Pair, dev_subwords, training_pairs

SCORING_PASSES = 2.2  # Trying thresholds on dev takes as long as so many forward passes.
SUSPECTED = 0.3  # From this chance, the detector's own false alarms are spans to train on.


class EsdEscOptions(GeneratorOptions):
    variant: Literal["spans", "gate"] | None = None
    """spans, the default, corrects only the detected spans; gate rewrites their sentences."""
    detector: str | None = None
    """The detector's backbone. By default --backbone if it is an encoder, else the language's."""
    detector_layers: int = Field(6, ge=0)
    """How many of the detector's top layers learn."""
    detector_rate: float = Field(1.5, gt=0)
    """The factor on the learning rate for the detector."""
    sampled_share: float = Field(0.3, ge=0, le=1)
    """The share of sentences that get random spans beside the gold ones."""


class EsdEsc:
    options = EsdEscOptions

    def fit(self, job: FitJob) -> Fitted:
        options: EsdEscOptions = job.options
        with loop.seeded(job):
            detector, generator = _networks(job)
        cost, limit = shared_limit(detector, generator)
        pairs = training_pairs(job, cost, limit)
        train_top_layers(detector.encoder, options.detector_layers)
        set_dropout(detector, options.dropout)
        teacher = generator.teacher(options, (pair.target for pair in pairs))

        def rate_factor(name: str) -> float:
            owner, _, own = name.partition(".")
            if owner == "corrector":
                return options.head_rate if generator.network.is_new(own) else 1.0
            return options.detector_rate * (options.head_rate if own.startswith("head.") else 1.0)

        task = loop.Task(
            model=nn.ModuleDict({"detector": detector, "corrector": generator.network}),
            lengths=[2 + sum(map(cost, pair.words)) for pair in pairs],
            loss=lambda batch: _loss(detector, generator, teacher, [pairs[i] for i in batch], job),
            rate_factor=rate_factor,
            scoring_tokens=round(SCORING_PASSES * options.beam * dev_subwords(job, cost)),
        )
        fitted = loop.train(task, job)
        for name, write in (("detector", detector.write), ("corrector", generator.write)):
            (job.out / name).mkdir()
            write(job.out / name)
        return fitted

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> SpanPredictor:
        precision = machine.engine_precision(engine)
        generator = Generator.read(path / "corrector", toolkit.language.spaced)
        corrector = Rewriter(generator, toolkit, precision)
        return SpanPredictor(Detector.read(path / "detector"), corrector, precision)


def _networks(job: FitJob) -> tuple[Detector, Generator]:
    variant = job.options.variant
    marks = 0 if variant == "gate" else MARKS
    if job.start:
        generator = Generator.for_job(job, job.start / "corrector")
        if variant and bool(marks) != bool(generator.description.marks):
            raise GecpError(
                "--from takes its variant from the checkpoint. Leave out esdesc.variant."
            )
        return Detector.read(job.start / "detector"), generator
    encoder = job.backbone if job.backbone and not is_encoder_decoder(job.backbone) else None
    name = job.options.detector or encoder or job.toolkit.language.backbones["encoder"]
    return Detector.build(name), Generator.for_job(job, None, marks)


def _loss(
    detector: Detector,
    generator: Generator,
    teacher: Callable[[Sequence[Lesson]], Tensor],
    pairs: Sequence[Pair],
    job: FitJob,
) -> Tensor:
    logits = detector([pair.words for pair in pairs])
    gold = [gold_flags(pair) for pair in pairs]
    labels = [
        i in flags for pair, flags in zip(pairs, gold, strict=True) for i in range(len(pair.words))
    ]
    loss = functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(labels))
    if not generator.description.marks:
        return loss + teacher([whole_lesson(generator, pair) for pair in pairs])

    # Spans with no error in them teach the corrector to survive the detector's mistakes.
    chances, rng = iter(logits.detach().sigmoid().tolist()), Random(torch.initial_seed())
    lessons = []
    for pair, flags in zip(pairs, gold, strict=True):
        flags |= {i for i, p in enumerate(islice(chances, len(pair.words))) if p >= SUSPECTED}
        if rng.random() < job.options.sampled_share:
            flags |= sampled_flags(len(pair.words), rng)
        lessons += [span_lesson(generator, pair, own) for own in in_groups(generator, runs(flags))]
    return loss + teacher(lessons) if lessons else loss
