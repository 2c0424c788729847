"""Builds or reads the two networks, and trains them on the same batches."""

from pathlib import Path

from torch import nn

from gecp import GecpError
from gecp.plugin import FitJob
from gecp_engine import slowdown
from gecp_esdesc.config import SHARED_CUTOFF, EsdEscOptions, read_detector_files
from gecp_esdesc.loss import Loss
from gecp_esdesc.marks import MARKS, mark_ids
from gecp_esdesc.network import Detector
from gecp_esdesc.predictor import shared_cost
from gecp_esdesc.spans import Marking
from gecp_torch import Pair, Task, is_encoder_decoder, training_pairs
from gecp_torch.encoder_decoder import EncoderDecoder

SCORING_PASSES = 0.9  # Trying thresholds on the dev set takes as long as this many forward passes.
SHARED_FALSE_ALARMS = 0.5  # This is `Marking.false_alarms` for networks that share their encoder.


def make_task(job: FitJob) -> Task[Pair]:
    options: EsdEscOptions = job.options
    detector, corrector = _networks(job)
    config, is_shared = corrector.codec.config, options.shared and _share(detector, corrector)
    false_alarms = SHARED_FALSE_ALARMS if is_shared else 1
    marking = Marking(config.context, detector.config.cutoff, options.sampled_share, false_alarms)
    cost = shared_cost(detector.subwords, corrector.codec)
    limit = min(detector.limit, corrector.codec.limit)
    pairs = training_pairs(job, cost, limit)
    detector.prepare(options.detector_layers, options.dropout)
    corrector_loss = corrector.prepare_loss(options, (pair.target for pair in pairs))

    def rate_factor(parameter: str) -> float:
        owner, _, name = parameter.partition(".")
        if is_shared and name.startswith("encoder."):
            return 1.0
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
        prepare=lambda shard: training_pairs(shard, cost, limit),
        length=lambda pair: 2 + sum(map(cost, pair.words)),
        loss=Loss(detector, corrector, corrector_loss, marking),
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


def _share(detector: Detector, corrector: EncoderDecoder) -> bool:
    """Give both networks one encoder and one input, if they can have it."""
    config = corrector.codec.config
    can_copy_marks = config.context and config.shape and config.shape.copying
    if corrector.encoder is None or (config.marks and not can_copy_marks):
        return False
    if not detector.share(corrector.encoder):
        return False
    if config.marks:
        config.trailing_marks = True
        detector.config.cutoff, detector.config.suffix = SHARED_CUTOFF, mark_ids(corrector.codec, 0)
        detector.subwords = detector.config.subwords(detector.subwords.tokenizer)
    return True
