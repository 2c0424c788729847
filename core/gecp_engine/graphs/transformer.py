"""The graphs of gecp's own encoder-decoder. `gecp_torch` has the same network in torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gecp_engine.decoding.values import DEFAULT_POSITIONS, TransformerConfig
from gecp_engine.graphs import copier, decoders
from gecp_engine.graphs.bert import bert_graph
from gecp_engine.graphs.builder import Graph
from gecp_engine.graphs.weights import Weights
from gecp_engine.sessions import Array


def convert_transformer(
    weights: Weights, config: dict[str, Any], shape: TransformerConfig, out: Path, int8: bool
) -> None:
    has_bert = shape.bert == "encoder"
    table = weights("bert.embeddings.word_embeddings.weight" if has_bert else "embedding.weight")
    _encoder(Graph(out / "encoder.onnx", weights, int8), config, shape, table)
    _decoder(Graph(out / "decoder.onnx", weights, int8), shape, table)
    head = Graph(out / "head.onnx", weights, int8)
    if shape.copying:
        copier.save_head(head, table)
    else:
        decoders.save_head(head, table, weights("bias"))


def _encoder(graph: Graph, config: dict[str, Any], shape: TransformerConfig, table: Array) -> None:
    size = shape.heads, shape.width
    memory = pretrained = bert_graph(graph, config, "bert") if shape.bert else ""

    def keys(states: str, attention: str) -> list[str]:
        return graph.heads(graph.linear(states, f"{attention}.key_value"), *size, 2)

    def attend(normed: str, attention: str) -> str:
        (query,) = graph.heads(graph.linear(normed, f"{attention}.query"), *size, 1)
        attended = keys(pretrained if attention.endswith("fused") else normed, attention)
        return graph.attend(query, attended, graph.input("bias"), *size)

    if shape.bert != "encoder":
        memory = _embedded(graph, shape, table)
        for number in range(shape.encoders):
            memory = _layer(graph, shape, memory, f"encoders.{number}", attend)
        memory = graph.norm(memory, "encoder_norm")
    outputs = copier.source(graph, memory) if shape.copying else {}
    for number in range(shape.decoders):
        for name in _attentions(shape, f"decoders.{number}.rest"):
            states = pretrained if name.endswith("fused") else memory
            outputs |= decoders.source_keys(name, keys(states, name))
    graph.save(**outputs)


def _decoder(graph: Graph, shape: TransformerConfig, table: Array) -> None:
    size = shape.heads, shape.width

    def attend(normed: str, attention: str) -> str:
        query = graph.linear(normed, f"{attention}.query")
        return decoders.over_source(graph, query, attention, *size)

    x = _embedded(graph, shape, table)
    if shape.copying:
        x = graph.op("Add", x, copier.hint(graph))
    for number in range(shape.decoders):
        layer = f"decoders.{number}"
        names = f"{layer}.own.query", f"{layer}.own.key_value"
        projected = graph.linear(graph.norm(x, f"{layer}.norm"), *names)
        mixed = graph.attend_with_past(projected, number, *size)
        x = graph.op("Add", x, graph.linear(mixed, f"{layer}.own.out"))
        x = _layer(graph, shape, x, f"{layer}.rest", attend)
    outputs = copier.scores(graph, x) if shape.copying else {}
    if shape.bert == "encoder":
        graph.save(states=graph.norm(graph.linear(x, "head.0", gelu=True), "head.2"), **outputs)
    else:
        graph.save(states=graph.norm(x, "head.0"), **outputs)


def _attentions(shape: TransformerConfig, layer: str) -> list[str]:
    return [f"{layer}.attention", *[f"{layer}.fused"] * (shape.bert == "fused")]


def _layer(
    graph: Graph, shape: TransformerConfig, x: str, layer: str, attend: Callable[[str, str], str]
) -> str:
    normed, names = graph.norm(x, f"{layer}.norm"), _attentions(shape, layer)
    updates = [graph.linear(attend(normed, name), f"{name}.out") for name in names]
    x = graph.op("Add", x, graph.op("Mean", *updates))
    inner = graph.linear(graph.norm(x, f"{layer}.feed.0"), f"{layer}.feed.1", gelu=True)
    return graph.op("Add", x, graph.linear(inner, f"{layer}.feed.3"))


def _embedded(graph: Graph, shape: TransformerConfig, table: Array) -> str:
    rates = np.exp(np.arange(shape.width // 2) * (-2 * np.log(10_000) / shape.width))
    angles = np.arange(DEFAULT_POSITIONS)[:, None] * rates
    places = np.concatenate([np.sin(angles), np.cos(angles)], -1)
    words = graph.lookup(table, graph.indices("ids"))
    if shape.bert == "encoder":
        words, places = graph.linear(graph.norm(words, "reader.0"), "reader.1"), 0.1 * places
    else:
        words = graph.op("Mul", words, shape.width**0.5)
    return graph.op("Add", words, graph.op("Gather", places, graph.indices("positions")))
