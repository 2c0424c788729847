"""Opens a saved detector in the engine that suits it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gecp_engine import (
    Batching,
    Engine,
    Session,
    cached_graphs,
    choose_engine,
    export_graphs,
    graph_batching,
    is_graph,
    pack_rows,
    packed_positions,
    read_config,
)
from gecp_esdesc.reader import Reader


class OpenDetector(NamedTuple):
    reader: Reader
    batching: Batching
    chances: Callable[[Sequence[Sequence[str]]], list[float]]
    """That each word of a batch is erroneous, sentence after sentence."""


def open_detector(folder: Path, name: str) -> OpenDetector:
    engine = choose_engine(name, folder)
    if not is_graph(engine):
        return _in_torch(folder, engine)
    with cached_graphs(folder, engine, partial(_convert, folder)) as graphs:
        reader, session = Reader.read(folder), Session(graphs / "detector.onnx")

    def chances(sentences: Sequence[Sequence[str]]) -> list[float]:
        ids, starts = reader.encode(sentences)
        return list(
            session(**pack_rows(ids), wanted=packed_positions(ids, starts))["chances"][
                :, 0
            ].tolist()
        )

    return OpenDetector(reader, graph_batching(512), chances)


def export_detector(folder: Path, out: Path) -> None:
    export_graphs(folder, out, partial(_convert, folder))


def _in_torch(folder: Path, engine: Engine) -> OpenDetector:
    from gecp_esdesc.network import Detector
    from gecp_torch import Inference

    detector = Detector.read(folder)
    inference = Inference(detector, engine)

    def chances(sentences: Sequence[Sequence[str]]) -> list[float]:
        with inference.running():
            return list(detector(sentences).sigmoid().tolist())

    return OpenDetector(detector.reader, inference.batching(), chances)


def _convert(folder: Path, out: Path, int8: bool) -> None:
    from gecp_engine.graphs import Graph, Weights, bert_graph

    graph = Graph(out / "detector.onnx", Weights(folder), int8)
    states = bert_graph(graph, read_config(folder), "encoder", graph.indices("wanted"))
    graph.save(chances=graph.op("Sigmoid", graph.linear(states, "head")))
    graph.weights.close()
