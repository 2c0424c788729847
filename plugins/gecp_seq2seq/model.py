"""The seq2seq architecture as a model plugin."""

from pathlib import Path

from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_engine.decoding.rewriter import Rewriter
from gecp_torch.generator.opening import export_generator, open_rewriter
from gecp_torch.generator.options import GeneratorOptions


class Seq2Seq:
    options = GeneratorOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_seq2seq.training import fit

        return fit(job)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Rewriter:
        return open_rewriter(path, toolkit, engine)

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        export_generator(path, toolkit, out)
