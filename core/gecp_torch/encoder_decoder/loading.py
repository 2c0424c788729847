"""Opens a saved encoder-decoder in the engine that suits it. Only some engines import torch."""

from functools import partial
from pathlib import Path

from gecp.plugin import Toolkit
from gecp_engine import graph_cache
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.rewriter import Rewriter
from gecp_engine.decoding.runner import GraphRunner
from gecp_engine.engines import choose_engine, is_graph


def load_rewriter(folder: Path, toolkit: Toolkit, name: str) -> Rewriter:
    codec = Codec.read(folder, toolkit)
    engine, shape = choose_engine(name, folder), codec.description.shape
    if is_graph(engine):
        with graph_cache.cached_graphs(folder, engine, partial(_convert, folder, codec)) as graphs:
            return Rewriter(codec, GraphRunner(graphs, bool(shape and shape.copying)), toolkit)

    from gecp_torch.encoder_decoder.model import read_network
    from gecp_torch.encoder_decoder.runner import TorchRunner

    return Rewriter(codec, TorchRunner(read_network(folder, shape), engine), toolkit)


def export_encoder_decoder(folder: Path, toolkit: Toolkit, out: Path) -> None:
    codec = Codec.read(folder, toolkit)
    graph_cache.export_graphs(folder, out, partial(_convert, folder, codec))


def _convert(folder: Path, codec: Codec, out: Path, int8: bool) -> None:
    from gecp_engine.graphs.encoder_decoders import convert_encoder_decoder

    convert_encoder_decoder(folder, codec, out, int8)
