"""GECToR as a model plugin. Only training and some engines import torch."""

from pathlib import Path

from pydantic import Field

from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_gector.heads import export_heads
from gecp_gector.predictor import GectorPredictor
from gecp_torch import LoopOptions


class GectorOptions(LoopOptions):
    learning_rate: float = Field(1e-5, gt=0)
    """The peak learning rate of an imported network, which is already trained."""
    head_rate: float = Field(1, gt=0)
    """The factor on the learning rate for the two heads of an imported network."""
    new_rate: float = Field(15, gt=0)
    """The factor on the learning rate for the encoder of a network that is not imported."""
    new_head_rate: float = Field(200, gt=0)
    """The factor on the learning rate for the two heads of a network that is not imported."""
    cold_epochs: float = Field(0.03, ge=0)
    """A network that is not imported trains only its heads for this many epochs, at the start of
    each stage except in post-training."""
    labels: int = Field(5000, ge=2)
    """The most labels of a new network."""


class Gector:
    options = GectorOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_gector.training import make_task
        from gecp_torch import train

        return train(job, make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> GectorPredictor:
        return GectorPredictor(path, toolkit, engine)

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        export_heads(path, out)
