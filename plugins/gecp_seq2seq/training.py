"""Trains an encoder-decoder to write whole sentences."""

from gecp.console import log
from gecp.plugin import FitJob, Fitted
from gecp_engine.engines import slowness
from gecp_torch import loop
from gecp_torch.generator.generator import Generator, whole_lesson
from gecp_torch.generator.options import GeneratorOptions
from gecp_torch.pairs import dev_subwords, training_pairs

SCORING_PASSES = 1.1  # Decoding dev takes as long as so many forward passes of training.


def fit(job: FitJob) -> Fitted:
    options: GeneratorOptions = job.options
    if job.backbone and options.network == "transformer" and not job.start:
        log.warning(f"{job.name}: a transformer starts from nothing, and not from --backbone.")
    with loop.seeded(job):
        generator = Generator.for_job(job, job.start)
    network, codec, cost = generator.network, generator.codec, generator.codec.vocabulary.cost
    pairs = training_pairs(job, cost, codec.limit)
    loss = generator.teacher(options, (pair.target for pair in pairs))
    passes = SCORING_PASSES * options.beam * slowness(codec.config)
    task = loop.Task(
        model=network,
        lengths=[2 + max(sum(map(cost, p.words)), sum(map(cost, p.target)) - 1) for p in pairs],
        loss=lambda batch: loss([whole_lesson(codec, pairs[index]) for index in batch]),
        rate_factor=lambda name: options.head_rate if network.is_new(name) else 1.0,
        scoring_tokens=round(passes * dev_subwords(job, cost)),
    )
    fitted = loop.train(task, job)
    if job.ranks.leads:
        generator.write(job.out)
    return fitted
