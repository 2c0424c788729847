"""Opens a saved encoder-decoder in the engine that suits it. Only some engines import torch."""

from functools import partial
from pathlib import Path

from gecp.plugin import Toolkit
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.rewriter import Rewriter
from gecp_engine.decoding.runner import GraphRunner
from gecp_engine.engines import choose_engine, is_graph
from gecp_engine.graph_cache import cached_graphs, export_graphs


def load_rewriter(folder: Path, toolkit: Toolkit, engine: str) -> Rewriter:
    """Load a saved encoder-decoder as a predictor.

    Args:
        folder: The folder that `EncoderDecoder.write` has filled, or an export of it.
        toolkit: The toolkit that `Model.load` was given.
        engine: The engine that `Model.load` was given.

    Returns:
        The predictor.

    Example:
        ```python
        def load(self, path, toolkit, engine):
            return load_rewriter(path, toolkit, engine)
        ```
    """
    codec = Codec.read(folder, toolkit)
    chosen, shape = choose_engine(engine, folder), codec.config.shape
    if is_graph(chosen):
        with cached_graphs(folder, chosen, partial(_convert, folder, codec)) as graphs:
            return Rewriter(codec, GraphRunner(graphs, bool(shape and shape.copying)), toolkit)

    from gecp_torch.encoder_decoder.model import read_network
    from gecp_torch.encoder_decoder.runner import TorchRunner

    return Rewriter(codec, TorchRunner(read_network(folder, shape), chosen), toolkit)


def export_encoder_decoder(folder: Path, toolkit: Toolkit, out: Path) -> None:
    """Export a saved encoder-decoder as int8 graphs, which load without torch.

    Args:
        folder: The folder that `EncoderDecoder.write` has filled.
        toolkit: The toolkit that `export` was given.
        out: The folder of the export.

    Example:
        ```python
        def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
            export_encoder_decoder(path, toolkit, out)
        ```
    """
    codec = Codec.read(folder, toolkit)
    export_graphs(folder, out, partial(_convert, folder, codec))


def _convert(folder: Path, codec: Codec, out: Path, int8: bool) -> None:
    from gecp_engine.graphs.encoder_decoders import convert_encoder_decoder

    convert_encoder_decoder(folder, codec, out, int8)
