"""Opens a saved encoder-decoder in the engine that suits it. Only some engines import torch."""

from functools import partial
from pathlib import Path

from gecp.plugin import Toolkit
from gecp_engine import cache
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.rewriter import Rewriter
from gecp_engine.decoding.runner import GraphRunner
from gecp_engine.engines import choose, is_graph


def open_rewriter(folder: Path, toolkit: Toolkit, name: str) -> Rewriter:
    codec = Codec.read(folder, toolkit)
    engine, shape = choose(name, folder), codec.description.shape
    if is_graph(engine):
        with cache.converted(folder, engine, partial(_convert, folder, codec)) as graphs:
            return Rewriter(codec, GraphRunner(graphs, bool(shape and shape.copying)), toolkit)

    from gecp_torch.generator.generator import read_network
    from gecp_torch.generator.runner import TorchRunner

    return Rewriter(codec, TorchRunner(read_network(folder, shape), engine), toolkit)


def export_generator(folder: Path, toolkit: Toolkit, out: Path) -> None:
    codec = Codec.read(folder, toolkit)
    cache.export(folder, out, partial(_convert, folder, codec))


def _convert(folder: Path, codec: Codec, out: Path, int8: bool) -> None:
    from gecp_engine.graphs.generators import convert_generator

    convert_generator(folder, codec, out, int8)
