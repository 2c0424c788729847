"""Trains an imported GECToR further."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from gecp import GecpError
from gecp.plugin import FitJob
from gecp_gector.labels import KEEP, Labels
from gecp_gector.network import Network, read_network
from gecp_torch import Pair, Task, to_device, training_pairs

SCORING_PASSES = 4  # The rounds and thresholds on the dev set take this many forward passes.
_IGNORED = -100


def make_task(job: FitJob) -> Task[Pair]:
    if job.start is None:
        raise GecpError(
            "A gector model comes from `gecp import gector`, and goes on with --from. "
            "To train a tagger from a backbone, use --model tagger."
        )
    network = read_network(job.start)
    labels = Labels(network.config.labels, network.config.verbs, job.toolkit.language)
    cost = network.subwords.cost
    network.prepare(job.options.trained_layers, job.options.dropout)
    return Task(
        network=network,
        items=training_pairs(job, cost, network.limit),
        prepare=lambda shard: training_pairs(shard, cost, network.limit),
        length=lambda pair: 1 + sum(map(cost, pair.words)),
        loss=lambda batch: _loss(network, labels, batch),
        save=network.write,
        cost=cost,
        scoring_passes=SCORING_PASSES,
    )


def _loss(network: Network, labels: Labels, pairs: Sequence[Pair]) -> Tensor:
    """Sum the losses of both heads. An edit that has no label still trains the detection head."""
    names = [name for pair in pairs for name in labels.derive(pair.words, pair.target)]
    incorrect = network.config.incorrect
    numbers = [labels.index.get(name, _IGNORED) for name in names]
    errors = [1 - incorrect if name == KEEP else incorrect for name in names]
    heads = zip(network([pair.words for pair in pairs]), (numbers, errors), strict=True)
    losses = [
        functional.cross_entropy(logits, to_device(gold, logits.device), reduction="sum")
        for logits, gold in heads
    ]
    return torch.stack(losses).sum() / len(names)
