"""Runs GECToR's network in the engine that suits it. Only some engines import torch."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gecp_engine import (
    Array,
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
)


class Heads(NamedTuple):
    batching: Batching
    run: Callable[[Sequence[Words]], tuple[Array, Array]]
    """Returns the probabilities of the labels and of the detector's classes, for each sentence's
    start and words."""


def load_heads(folder: Path, subwords: Subwords, name: str) -> Heads:
    if is_graph(engine := choose_engine(name, folder)):
        with cached_graphs(folder, engine, partial(_convert, folder)) as graphs:
            session = Session(graphs / "gector.onnx")

        def run_graph(batch: Sequence[Words]) -> tuple[Array, Array]:
            ids, starts = subwords.encode_batch(batch, with_start=True)
            outputs = session(**pack_rows(ids), wanted=packed_positions(ids, starts))
            return outputs["label_head"], outputs["detect_head"]

        return Heads(graph_batching(1024), run_graph)

    from gecp_gector.network import read_network
    from gecp_torch import Inference

    network = read_network(folder)
    inference = Inference(network, engine)

    def run_torch(batch: Sequence[Words]) -> tuple[Array, Array]:
        with inference.running():
            labels, detections = (logits.softmax(-1).cpu().numpy() for logits in network(batch))
        return labels, detections

    return Heads(inference.batching(), run_torch)


def export_heads(folder: Path, out: Path) -> None:
    export_graphs(folder, out, partial(_convert, folder))


def _convert(folder: Path, out: Path, int8: bool) -> None:
    from gecp_engine.graphs import Graph, Weights, bert_graph

    graph = Graph(out / "gector.onnx", Weights(folder), int8)
    states = bert_graph(graph, read_config(folder), "encoder", graph.indices("wanted"))
    heads = "label_head", "detect_head"
    graph.save(**{head: graph.op("Softmax", graph.linear(states, head)) for head in heads})
    graph.weights.close()
