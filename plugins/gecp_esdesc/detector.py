"""Loads a saved detector into the engine that suits it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gecp_engine import (
    Batching,
    Session,
    Subwords,
    Words,
    cached_graphs,
    choose_engine,
    export_graphs,
    graph_batching,
    is_graph,
    pack_rows,
    packed_positions,
    read_config,
    text_limit,
)
from gecp_esdesc.config import read_detector_files


class LoadedDetector(NamedTuple):
    subwords: Subwords
    limit: int
    """The most subwords of text that the detector reads at once."""
    cutoff: float
    batching: Batching
    detect: Callable[[Sequence[Words]], list[float]]
    """Returns the probability that each word of a batch is erroneous, sentence after sentence."""


def load_detector(folder: Path, name: str) -> LoadedDetector:
    engine, (config, subwords) = choose_engine(name, folder), read_detector_files(folder)
    if is_graph(engine):
        with cached_graphs(folder, engine, partial(_convert, folder)) as graphs:
            session = Session(graphs / "detector.onnx")

        def run_graph(batch: Sequence[Words]) -> list[float]:
            ids, starts = subwords.encode_batch(batch)
            outputs = session(**pack_rows(ids), wanted=packed_positions(ids, starts))
            return list(outputs["chances"][:, 0].tolist())

        limit = text_limit(read_config(folder))
        return LoadedDetector(subwords, limit, config.cutoff, graph_batching(512), run_graph)

    from gecp_esdesc.network import Detector
    from gecp_torch import Inference

    network = Detector.read(folder, config, subwords)
    inference = Inference(network, engine)

    def run_torch(batch: Sequence[Words]) -> list[float]:
        with inference.running():
            return list(network(batch).sigmoid().tolist())

    return LoadedDetector(subwords, network.limit, config.cutoff, inference.batching(), run_torch)


def export_detector(folder: Path, out: Path) -> None:
    export_graphs(folder, out, partial(_convert, folder))


def _convert(folder: Path, out: Path, int8: bool) -> None:
    from gecp_engine.graphs import Graph, Weights, bert_graph

    graph = Graph(out / "detector.onnx", Weights(folder), int8)
    states = bert_graph(graph, read_config(folder), "encoder", graph.indices("wanted"))
    # Exports store the probabilities under this name.
    graph.save(chances=graph.op("Sigmoid", graph.linear(states, "head")))
    graph.weights.close()
