"""An imported GECToR as a model plugin: it corrects, and it can be trained further."""

from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from gecp import GecpError
from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_engine import choose_engine
from gecp_gector.labels import KEEP
from gecp_gector.network import Network
from gecp_gector.predictor import GectorPredictor
from gecp_torch import (
    LoopOptions,
    Pair,
    Task,
    dev_subwords,
    freeze_lower_layers,
    set_dropout,
    train,
    training_pairs,
)

SCORING_PASSES = 4  # over dev: the rounds, and the thresholds that are tried
_IGNORED = -100


class GectorOptions(LoopOptions):
    learning_rate: float = Field(1e-5, gt=0)
    head_rate: float = Field(1, gt=0)


class Gector:
    options = GectorOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        if job.start is None:
            raise GecpError(
                "A gector model comes from `gecp import gector`, and goes on with --from. "
                "To train a tagger from a backbone, use --model tagger."
            )
        network = Network.read(job.start)
        pairs = training_pairs(job, network.cost, network.limit)
        freeze_lower_layers(network.encoder, job.options.trained_layers)
        set_dropout(network, job.options.dropout)
        task = Task(
            model=network,
            lengths=[1 + sum(map(network.cost, pair.words)) for pair in pairs],
            loss=lambda batch: _loss(network, [pairs[index] for index in batch]),
            rate_factor=lambda name: 1.0 if name.startswith("encoder.") else job.options.head_rate,
            scoring_tokens=SCORING_PASSES * dev_subwords(job, network.cost),
        )
        fitted = train(task, job)
        if job.ranks.leads:
            network.write(job.out)
        return fitted

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> GectorPredictor:
        chosen = choose_engine(engine, path, obstacle="an imported GECToR")
        return GectorPredictor(Network.read(path), toolkit, chosen)


def _loss(network: Network, pairs: Sequence[Pair]) -> Tensor:
    """An edit that has no label still teaches the detector."""
    names = [name for pair in pairs for name in network.labels.derive(pair.words, pair.target)]
    incorrect = network.description.incorrect
    labels = [network.labels.index.get(name, _IGNORED) for name in names]
    errors = [1 - incorrect if name == KEEP else incorrect for name in names]
    losses = (
        functional.cross_entropy(
            logits, torch.tensor(wanted, device=logits.device), reduction="sum"
        )
        for logits, wanted in zip(
            network([pair.words for pair in pairs]), (labels, errors), strict=True
        )
    )
    return torch.stack(list(losses)).sum() / len(names)
