"""The tagger as a model plugin."""

from collections import Counter
from pathlib import Path

from pydantic import Field

from gecp.errors import GecpError
from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_tagger.parts import Description, Parts
from gecp_tagger.predictor import TaggerPredictor
from gecp_tagger.tags import TagSet
from gecp_tagger.training import Item, batch_loss, in_windows, tag_corpus
from gecp_torch import loop, machine
from gecp_torch.backbone import load_masked_model, set_dropout, train_top_layers
from gecp_torch.pairs import dev_subwords, thin_out

SCORING_PASSES = 3.2  # over dev: the rounds, and the thresholds that are tried


class TaggerOptions(loop.LoopOptions):
    words: int = Field(20_000, ge=2)
    """How many words the tagger can write."""
    rounds: int = Field(4, ge=1)
    """The most rounds of correction."""


class Tagger:
    options = TaggerOptions

    def fit(self, job: FitJob) -> Fitted:
        options: TaggerOptions = job.options
        with loop.seeded(job):
            parts, items = _continued(job, job.start) if job.start else _fresh(job)
        parts.description.rounds = options.rounds
        items = list(in_windows(thin_out(items, lambda item: item.tags, job), parts))
        if not items:
            raise GecpError(f"{job.train.name} has no sentences to train on. Give other data.")
        train_top_layers(parts.network.encoder, options.trained_layers)
        set_dropout(parts.network.encoder, options.dropout)
        dev = dev_subwords(job, parts.subwords.cost)
        task = loop.Task(
            model=parts.network,
            lengths=[len(parts.subwords.encode(item.words)[0]) for item in items],
            loss=lambda batch: batch_loss(parts, [items[index] for index in batch]),
            rate_factor=lambda name: options.head_rate if parts.network.is_new(name) else 1.0,
            scoring_tokens=round(SCORING_PASSES * dev),
        )
        fitted = loop.train(task, job)
        parts.write(job.out)
        return fitted

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> TaggerPredictor:
        precision = machine.engine_precision(engine)
        return TaggerPredictor(Parts.read(path, toolkit), precision)


def _continued(job: FitJob, start: Path) -> tuple[Parts, list[Item]]:
    parts = Parts.read(start, job.toolkit)
    return parts, tag_corpus(job, parts.tags)


def _fresh(job: FitJob) -> tuple[Parts, list[Item]]:
    name = job.backbone or job.toolkit.language.backbones["encoder"]
    backbone = load_masked_model(name)
    description = Description(
        backbone=name,
        transforms=list(job.toolkit.language.transforms()),
        unknown=backbone.unknown,
        rounds=job.options.rounds,
    )
    tags = TagSet(job.toolkit, description.transforms)
    items = tag_corpus(job, tags)
    used = [tag for item in items for tag in item.tags.values()]
    replaced = Counter(tag.replacement for tag in used if tag.replacement)
    inserted = Counter(tag.insertion for tag in used if tag.insertion)
    return Parts.build(description, backbone, tags, replaced, inserted, job.options.words), items
