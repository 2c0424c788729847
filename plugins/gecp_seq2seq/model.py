"""The seq2seq architecture as a model plugin."""

from pathlib import Path

from gecp.console import log
from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_torch import loop, machine
from gecp_torch.generator.generator import Generator
from gecp_torch.generator.options import GeneratorOptions
from gecp_torch.generator.rewriter import Rewriter, whole_lesson
from gecp_torch.pairs import dev_subwords, training_pairs

SCORING_PASSES = 2.2  # Decoding dev takes as long as so many forward passes of training.


class Seq2Seq:
    options = GeneratorOptions

    def fit(self, job: FitJob) -> Fitted:
        options: GeneratorOptions = job.options
        if job.backbone and options.network == "transformer" and not job.start:
            log.warning(f"{job.name}: a transformer starts from nothing, and not from --backbone.")
        with loop.seeded(job):
            generator = Generator.for_job(job, job.start)
        network, cost = generator.network, generator.vocabulary.cost
        pairs = training_pairs(job, cost, generator.limit)
        lessons = [whole_lesson(generator, pair) for pair in pairs]
        loss = generator.teacher(options, (pair.target for pair in pairs))
        task = loop.Task(
            model=network,
            lengths=[max(len(source.ids), len(target)) for source, target in lessons],
            loss=lambda batch: loss([lessons[index] for index in batch]),
            rate_factor=lambda name: options.head_rate if network.is_new(name) else 1.0,
            scoring_tokens=round(SCORING_PASSES * options.beam * dev_subwords(job, cost)),
        )
        fitted = loop.train(task, job)
        generator.write(job.out)
        return fitted

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Rewriter:
        precision = machine.engine_precision(engine)
        return Rewriter(Generator.read(path, toolkit.language.spaced), toolkit, precision)
