"""LaserTagger as a model plugin. Reading its settings imports no torch."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from gecp.plugin import FitJob, Fitted, Predictor, Toolkit
from gecp_torch import LoopOptions


class LaserTaggerOptions(LoopOptions):
    decoder: Literal["autoregressive", "feed-forward"] = "autoregressive"
    """Whether a new network's tag for a word also depends on the tags before it."""
    phrases: int = Field(500, ge=1)
    """The number of phrases that a new network can add."""
    rounds: int = Field(1, ge=1)
    """The most rounds of correction. The paper has one."""


class LaserTagger:
    options = LaserTaggerOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_lasertagger.training import make_task
        from gecp_torch import train

        return train(job, make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Predictor:
        from gecp_lasertagger.network import read_network
        from gecp_torch import TagPredictor

        network = read_network(path)
        return TagPredictor(network, network.tag, toolkit, engine, network.config.rounds)
