"""An imported GECToR as a model plugin: it corrects, and it can be trained further."""

from pathlib import Path

from pydantic import Field

from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_gector.heads import export_heads
from gecp_gector.predictor import GectorPredictor
from gecp_torch import LoopOptions


class GectorOptions(LoopOptions):
    learning_rate: float = Field(1e-5, gt=0)
    """The peak learning rate, which is low since the network is already trained."""
    head_rate: float = Field(1, gt=0)
    """The factor on the learning rate for the two heads."""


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
