"""The seq2seq architecture as a model plugin."""

from pathlib import Path

from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_engine.decoding import Rewriter
from gecp_torch.encoder_decoder import EncoderDecoderOptions, export_encoder_decoder, load_rewriter


class Seq2Seq:
    options = EncoderDecoderOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_seq2seq.training import make_task
        from gecp_torch import train

        return train(job, make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Rewriter:
        return load_rewriter(path, toolkit, engine)

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        export_encoder_decoder(path, toolkit, out)

    def export_transformers(self, path: Path, toolkit: Toolkit, out: Path) -> str:
        from gecp_torch.encoder_decoder import export_plain_model

        return export_plain_model(path, toolkit, out)
