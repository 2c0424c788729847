"""Trains an encoder-decoder to write whole sentences."""

from gecp.plugin import FitJob, log
from gecp_engine import slowdown
from gecp_torch import Pair, Task, training_pairs
from gecp_torch.encoder_decoder import EncoderDecoder, EncoderDecoderOptions

SCORING_PASSES = 1.1  # Decoding the dev set takes as long as this many forward passes.


def make_task(job: FitJob) -> Task[Pair]:
    options: EncoderDecoderOptions = job.options
    if job.backbone and options.network == "transformer" and not job.start:
        log.warning(f"{job.name}: a transformer starts from nothing, and not from --backbone.")
    model = EncoderDecoder.for_job(job, job.start)
    network, codec, cost = model.network, model.codec, model.codec.vocabulary.cost
    pairs = training_pairs(job, cost, codec.limit)
    loss = model.prepare_loss(options, (pair.target for pair in pairs))
    return Task(
        network=network,
        items=pairs,
        prepare=lambda shard: training_pairs(shard, cost, codec.limit),
        length=lambda pair: 2 + max(sum(map(cost, pair.words)), sum(map(cost, pair.target)) - 1),
        loss=lambda batch: loss([*map(model.encode, batch)]),
        save=model.write,
        cost=cost,
        scoring_passes=SCORING_PASSES * options.beam * slowdown(codec.backbone_config),
        rate_factor=lambda name: options.head_rate if network.is_new(name) else 1.0,
    )
