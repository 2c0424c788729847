"""Trains the two networks, which share no weights, but learn from the same batches."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from gecp import GecpError
from gecp.plugin import FitJob
from gecp_engine import slowdown
from gecp_esdesc.config import EsdEscOptions, read_detector_files
from gecp_esdesc.marks import MARKS, encode_spans, group_spans
from gecp_esdesc.network import Detector
from gecp_esdesc.predictor import shared_cost
from gecp_esdesc.spans import gold_flags, training_spans
from gecp_torch import Pair, Task, is_encoder_decoder, training_pairs
from gecp_torch.encoder_decoder import EncoderDecoder, SubwordPair

SCORING_PASSES = 0.9  # Trying thresholds on the dev set takes as long as this many forward passes.


def make_task(job: FitJob) -> Task[Pair]:
    options: EsdEscOptions = job.options
    detector, corrector = _networks(job)
    cost = shared_cost(detector.subwords, corrector.codec)
    pairs = training_pairs(job, cost, min(detector.limit, corrector.codec.limit))
    detector.prepare(options.detector_layers, options.dropout)
    corrector_loss = corrector.prepare_loss(options, (pair.target for pair in pairs))

    def rate_factor(parameter: str) -> float:
        owner, _, name = parameter.partition(".")
        if owner == "corrector":
            return options.head_rate if corrector.network.is_new(name) else 1.0
        return options.detector_rate * (options.head_rate if name.startswith("head.") else 1.0)

    def save(folder: Path) -> None:
        for name, write in (("detector", detector.write), ("corrector", corrector.write)):
            (folder / name).mkdir()
            write(folder / name)

    return Task(
        network=nn.ModuleDict({"detector": detector, "corrector": corrector.network}),
        items=pairs,
        length=lambda pair: 2 + sum(map(cost, pair.words)),
        loss=lambda batch: _loss(detector, corrector, corrector_loss, batch, job),
        save=save,
        cost=cost,
        scoring_passes=SCORING_PASSES * options.beam * slowdown(corrector.codec.backbone_config),
        rate_factor=rate_factor,
    )


def _networks(job: FitJob) -> tuple[Detector, EncoderDecoder]:
    variant = job.options.variant
    marks = 0 if variant == "gate" else MARKS
    if job.start:
        corrector = EncoderDecoder.for_job(job, job.start / "corrector")
        if variant and bool(marks) != bool(corrector.codec.config.marks):
            raise GecpError(
                "--from takes its variant from the checkpoint. Leave out esdesc.variant."
            )
        folder = job.start / "detector"
        return Detector.read(folder, *read_detector_files(folder)), corrector
    encoder = job.backbone if job.backbone and not is_encoder_decoder(job.backbone) else None
    name = job.options.detector or encoder or job.toolkit.language.backbones["encoder"]
    context = bool(marks and job.options.context)
    return Detector.from_backbone(name), EncoderDecoder.for_job(job, None, marks, context)


def _loss(
    detector: Detector,
    corrector: EncoderDecoder,
    corrector_loss: Callable[[Sequence[SubwordPair]], Tensor],
    pairs: Sequence[Pair],
    job: FitJob,
) -> Tensor:
    logits = detector([pair.words for pair in pairs])
    gold = [gold_flags(pair) for pair in pairs]
    flagged = zip(pairs, gold, strict=True)
    labels = [i in flags for pair, flags in flagged for i in range(len(pair.words))]
    loss = functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(labels))
    if not corrector.codec.config.marks:
        return loss + corrector_loss([corrector.encode(pair) for pair in pairs])

    probabilities, rng = iter(logits.detach().sigmoid().tolist()), Random(torch.initial_seed())
    codec, encoded = corrector.codec, []
    for pair in pairs:
        detected = [*islice(probabilities, len(pair.words))]
        spans = training_spans(pair, detected, codec.config.context, job.options.sampled_share, rng)
        groups = [*group_spans(codec, spans)]
        if codec.config.context and pair.edits and not spans:
            groups = [[]]
        encoded += [encode_spans(codec, pair, group) for group in groups]
    return loss + corrector_loss(encoded) if encoded else loss
