"""Trains the two networks, which share no weights, but learn from the same batches."""

from collections.abc import Callable, Sequence
from itertools import islice
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from gecp import GecpError
from gecp.plugin import FitJob, Fitted
from gecp_engine import slowdown
from gecp_esdesc.marks import MARKS, encode_spans, in_groups
from gecp_esdesc.network import Detector
from gecp_esdesc.options import EsdEscOptions
from gecp_esdesc.predictor import shared_limit
from gecp_esdesc.spans import gold_flags, runs, sampled_flags
from gecp_torch import (
    Pair,
    Task,
    dev_subwords,
    freeze_lower_layers,
    is_encoder_decoder,
    seeded,
    set_dropout,
    train,
    training_pairs,
)
from gecp_torch.encoder_decoder import EncoderDecoder, SubwordPair, encode_pair

SCORING_PASSES = 0.9  # Trying thresholds on dev takes as long as so many forward passes.
SUSPECTED = 0.3  # From this chance, the detector's own false alarms are spans to train on.


def fit(job: FitJob) -> Fitted:
    options: EsdEscOptions = job.options
    with seeded(job):
        detector, generator = _networks(job)
    cost, limit = shared_limit(detector.reader, generator.codec)
    pairs = training_pairs(job, cost, limit)
    freeze_lower_layers(detector.encoder, options.detector_layers)
    set_dropout(detector, options.dropout)
    teacher = generator.teacher(options, (pair.target for pair in pairs))

    def rate_factor(name: str) -> float:
        owner, _, own = name.partition(".")
        if owner == "corrector":
            return options.head_rate if generator.network.is_new(own) else 1.0
        return options.detector_rate * (options.head_rate if own.startswith("head.") else 1.0)

    passes = SCORING_PASSES * options.beam * slowdown(generator.codec.config)
    task = Task(
        model=nn.ModuleDict({"detector": detector, "corrector": generator.network}),
        lengths=[2 + sum(map(cost, pair.words)) for pair in pairs],
        loss=lambda batch: _loss(detector, generator, teacher, [pairs[i] for i in batch], job),
        rate_factor=rate_factor,
        scoring_tokens=round(passes * dev_subwords(job, cost)),
    )
    fitted = train(task, job)
    if job.ranks.leads:
        for name, write in (("detector", detector.write), ("corrector", generator.write)):
            (job.out / name).mkdir()
            write(job.out / name)
    return fitted


def _networks(job: FitJob) -> tuple[Detector, EncoderDecoder]:
    variant = job.options.variant
    marks = 0 if variant == "gate" else MARKS
    if job.start:
        generator = EncoderDecoder.for_job(job, job.start / "corrector")
        if variant and bool(marks) != bool(generator.codec.description.marks):
            raise GecpError(
                "--from takes its variant from the checkpoint. Leave out esdesc.variant."
            )
        return Detector.read(job.start / "detector"), generator
    encoder = job.backbone if job.backbone and not is_encoder_decoder(job.backbone) else None
    name = job.options.detector or encoder or job.toolkit.language.backbones["encoder"]
    return Detector.build(name), EncoderDecoder.for_job(job, None, marks)


def _loss(
    detector: Detector,
    generator: EncoderDecoder,
    teacher: Callable[[Sequence[SubwordPair]], Tensor],
    pairs: Sequence[Pair],
    job: FitJob,
) -> Tensor:
    logits = detector([pair.words for pair in pairs])
    gold = [gold_flags(pair) for pair in pairs]
    labels = [
        i in flags for pair, flags in zip(pairs, gold, strict=True) for i in range(len(pair.words))
    ]
    loss = functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(labels))
    if not generator.codec.description.marks:
        return loss + teacher([encode_pair(generator.codec, pair) for pair in pairs])

    # Spans with no error in them teach the corrector to survive the detector's mistakes.
    chances, rng = iter(logits.detach().sigmoid().tolist()), Random(torch.initial_seed())
    codec, lessons = generator.codec, []
    for pair, flags in zip(pairs, gold, strict=True):
        flags |= {i for i, p in enumerate(islice(chances, len(pair.words))) if p >= SUSPECTED}
        if rng.random() < job.options.sampled_share:
            flags |= sampled_flags(len(pair.words), rng)
        lessons += [encode_spans(codec, pair, own) for own in in_groups(codec, runs(flags))]
    return loss + teacher(lessons) if lessons else loss
