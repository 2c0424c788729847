"""The tagger as a model plugin. Only training and some engines import torch."""

from functools import partial
from pathlib import Path
from types import MappingProxyType

from pydantic import Field

from gecp.plugin import FitJob, Fitted, Toolkit
from gecp_engine import cached_graphs, choose_engine, export_graphs, is_graph
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.heads import GraphHeads
from gecp_tagger.predictor import TaggerPredictor
from gecp_torch import LoopOptions


class TaggerOptions(LoopOptions):
    earlier = MappingProxyType({**LoopOptions.earlier, "phrases": False, "draft_share": 0})

    phrases: bool = True
    """Whether a new tagger inserts and moves whole phrases. Otherwise a round inserts one word at
    each place, and swaps only neighbours. With `--from`, the checkpoint decides."""
    words: int = Field(20_000, ge=2)
    """The number of words that the tagger can write."""
    rounds: int = Field(4, ge=1)
    """The most rounds of correction."""
    draft_share: float = Field(0.15, ge=0, le=1)
    """The tagger corrects this share of its training sentences for one round, and also trains on
    the resulting drafts. They teach it the later rounds, and to fill gaps."""


class Tagger:
    options = TaggerOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        from gecp_tagger.training import make_task
        from gecp_torch import train

        return train(job, make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> TaggerPredictor:
        codec, chosen = TaggerCodec.read(path, toolkit), choose_engine(engine, path)
        if is_graph(chosen):
            with cached_graphs(path, chosen, partial(_convert, path, codec)) as graphs:
                heads = GraphHeads(graphs, codec)
                return TaggerPredictor(codec, heads, heads if chosen == "int8" else None)

        from gecp_tagger.network import Network
        from gecp_tagger.torch_heads import TorchHeads

        return TaggerPredictor(codec, TorchHeads(Network.load(path, codec), chosen))

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        export_graphs(path, out, partial(_convert, path, TaggerCodec.read(path, toolkit)))


def _convert(folder: Path, codec: TaggerCodec, out: Path, int8: bool) -> None:
    from gecp_tagger.graphs import convert_tagger

    convert_tagger(folder, codec, out, int8)
