"""Trains an encoder-decoder to write whole sentences."""

from gecp.plugin import FitJob, Fitted, log
from gecp_engine import slowdown
from gecp_torch import Task, dev_subwords, seeded, train, training_pairs
from gecp_torch.encoder_decoder import EncoderDecoder, EncoderDecoderOptions, encode_pair

SCORING_PASSES = 1.1  # Decoding dev takes as long as so many forward passes of training.


def fit(job: FitJob) -> Fitted:
    options: EncoderDecoderOptions = job.options
    if job.backbone and options.network == "transformer" and not job.start:
        log.warning(f"{job.name}: a transformer starts from nothing, and not from --backbone.")
    with seeded(job):
        generator = EncoderDecoder.for_job(job, job.start)
    network, codec, cost = generator.network, generator.codec, generator.codec.vocabulary.cost
    pairs = training_pairs(job, cost, codec.limit)
    loss = generator.teacher(options, (pair.target for pair in pairs))
    passes = SCORING_PASSES * options.beam * slowdown(codec.config)
    task = Task(
        model=network,
        lengths=[2 + max(sum(map(cost, p.words)), sum(map(cost, p.target)) - 1) for p in pairs],
        loss=lambda batch: loss([encode_pair(codec, pairs[index]) for index in batch]),
        rate_factor=lambda name: options.head_rate if network.is_new(name) else 1.0,
        scoring_tokens=round(passes * dev_subwords(job, cost)),
    )
    fitted = train(task, job)
    if job.ranks.leads:
        generator.write(job.out)
    return fitted
