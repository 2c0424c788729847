"""An imported GECToR as a model plugin: it corrects, and it can be trained further."""

from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from gecp import GecpError
from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_gector.labels import KEEP, Labels
from gecp_gector.network import Network, read_network
from gecp_gector.predictor import GectorPredictor
from gecp_torch import LoopOptions, Pair, Task, train, training_pairs

SCORING_PASSES = 4  # The rounds and thresholds on the dev set take this many forward passes.
_IGNORED = -100


class GectorOptions(LoopOptions):
    learning_rate: float = Field(1e-5, gt=0)
    """The peak learning rate, which is low since the network is already trained."""
    head_rate: float = Field(1, gt=0)
    """The factor on the learning rate for the two heads."""


class Gector:
    options = GectorOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        return train(job, _make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> GectorPredictor:
        return GectorPredictor(read_network(path), toolkit, engine)


def _make_task(job: FitJob) -> Task[Pair]:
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
        functional.cross_entropy(logits, torch.tensor(gold, device=logits.device), reduction="sum")
        for logits, gold in heads
    ]
    return torch.stack(losses).sum() / len(names)
