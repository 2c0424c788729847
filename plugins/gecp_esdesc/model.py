"""ESD+ESC as a model plugin. Only training and some engines import torch."""

from pathlib import Path

from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_esdesc.config import EsdEscOptions
from gecp_esdesc.detector import export_detector, load_detector
from gecp_esdesc.predictor import SpanPredictor
from gecp_torch.encoder_decoder import export_encoder_decoder, load_rewriter


class EsdEsc:
    options = EsdEscOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_esdesc.training import make_task
        from gecp_torch import train

        return train(job, make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> SpanPredictor:
        corrector = load_rewriter(path / "corrector", toolkit, engine)
        detector = load_detector(path / "detector", engine)
        return SpanPredictor(detector, corrector, toolkit.language.spaced)

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        export_encoder_decoder(path / "corrector", toolkit, out / "corrector")
        export_detector(path / "detector", out / "detector")
