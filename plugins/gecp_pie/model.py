"""PIE as a model plugin. Reading its settings imports no torch."""

from functools import partial
from pathlib import Path

from pydantic import Field

from gecp.plugin import FitJob, Fitted, Predictor, Toolkit
from gecp_torch import LoopOptions


class PieOptions(LoopOptions):
    phrases: int = Field(1000, ge=1)
    """The number of words and two-word phrases that a new network can append or replace with."""
    suffixes: int = Field(58, ge=0)
    """The number of suffix transformations that a new network takes from its training pairs."""
    rounds: int = Field(4, ge=1)
    """The most rounds of correction."""


class Pie:
    options = PieOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_pie.training import make_task
        from gecp_torch import train

        return train(job, make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Predictor:
        from gecp_pie.network import read_network
        from gecp_torch import TagPredictor

        network = read_network(path)
        tag = partial(network.tag, language=toolkit.language)
        return TagPredictor(network, tag, toolkit, engine, network.config.rounds)
