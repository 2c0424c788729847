"""Builds a tagger from a backbone, or reads one, and trains it."""

from collections import Counter
from pathlib import Path

import torch

from gecp import GecpError
from gecp.plugin import FitJob, Fitted
from gecp_engine import Subwords
from gecp_tagger.loss import Item, batch_loss, in_windows, tag_corpus
from gecp_tagger.network import Network
from gecp_tagger.parts import Parts, TaggerConfig
from gecp_tagger.tags import TagSet
from gecp_tagger.vocabulary import Vocabulary
from gecp_torch import (
    Task,
    dev_subwords,
    freeze_lower_layers,
    load_masked_model,
    seeded,
    set_dropout,
    subsample_clean,
    train,
)

SCORING_PASSES = 3.2  # over dev: the rounds, and the thresholds that are tried


def fit(job: FitJob) -> Fitted:
    options = job.options
    with seeded(job):
        parts, network, items = _continued(job, job.start) if job.start else fresh(job)
    parts.description.rounds = options.rounds
    items = list(in_windows(subsample_clean(items, lambda item: item.tags, job), parts))
    if not items:
        raise GecpError(f"{job.train.name} has no sentences to train on. Give other data.")
    freeze_lower_layers(network.encoder, options.trained_layers)
    set_dropout(network.encoder, options.dropout)
    task = Task(
        model=network,
        lengths=[len(parts.subwords.encode(item.words)[0]) for item in items],
        loss=lambda batch: batch_loss(parts, network, [items[index] for index in batch]),
        rate_factor=lambda name: options.head_rate if network.is_new(name) else 1.0,
        scoring_tokens=round(SCORING_PASSES * dev_subwords(job, parts.subwords.cost)),
    )
    fitted = train(task, job)
    if job.ranks.leads:
        parts.write(job.out)
        network.write(job.out)
    return fitted


def fresh(job: FitJob) -> tuple[Parts, Network, list[Item]]:
    """A new tagger, which can write the words that the job's edits do."""
    kit = job.toolkit
    name = job.backbone or kit.language.backbones["encoder"]
    backbone = load_masked_model(name)
    description = TaggerConfig(
        backbone=name,
        transforms=list(kit.language.transforms()),
        unknown=backbone.unknown,
        rounds=job.options.rounds,
    )
    tags = TagSet(kit, description.transforms)
    items = tag_corpus(job, tags)
    used = [tag for item in items for tag in item.tags.values()]
    replaced = Counter(tag.replacement for tag in used if tag.replacement)
    inserted = Counter(tag.insertion for tag in used if tag.insertion)

    subwords = Subwords(backbone.tokenizer, backbone.unknown)
    vocabulary = Vocabulary.build(replaced + inserted, subwords, kit, job.options.words)
    parts = Parts(description, tags, subwords, vocabulary, backbone.encoder.config.to_dict())
    network = Network(backbone.encoder, tags.size, parts.pieces())
    network.build_table()
    bias = torch.zeros(len(vocabulary.words))
    if backbone.bias is not None:
        bias = network.per_word(backbone.bias[:, None])[:, 0]
    for head, counts in ((network.replacement, replaced), (network.insertion, inserted)):
        seen = torch.tensor([counts[word] for word in vocabulary.words])
        head.start_from(backbone, bias + 0.5 * torch.log1p(10.0 * seen))
    return parts, network, items


def _continued(job: FitJob, start: Path) -> tuple[Parts, Network, list[Item]]:
    parts = Parts.read(start, job.toolkit)
    return parts, Network.read(start, parts), tag_corpus(job, parts.tags)
