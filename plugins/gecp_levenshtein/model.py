"""The Levenshtein Transformer as a model plugin. Reading its settings imports no torch."""

from functools import partial
from pathlib import Path

from pydantic import Field

from gecp.plugin import FitJob, Fitted, Predictor, Toolkit
from gecp_torch import LoopOptions


class LevenshteinOptions(LoopOptions):
    words: int = Field(10_000, ge=1)
    """The number of words that a new network can fill in."""
    iterations: int = Field(3, ge=1)
    """The most iterations of refinement."""
    roll_in: float = Field(0.15, ge=0, le=1)
    """In this share of the steps, the expert corrects the model's own draft instead of the
    source."""


class Levenshtein:
    options = LevenshteinOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_levenshtein.training import make_task
        from gecp_torch import train

        return train(job, make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Predictor:
        from gecp_levenshtein.network import read_network
        from gecp_levenshtein.refining import refine
        from gecp_torch import TagPredictor

        network = read_network(path)
        tag = partial(refine, network, toolkit.aligner)
        return TagPredictor(network, tag, toolkit, engine, rounds=1)
