"""BART, as transformers saves it."""

from pathlib import Path
from typing import Any

from gecp_engine.graphs import decoders
from gecp_engine.graphs.builder import Graph
from gecp_engine.graphs.weights import Weights
from gecp_engine.sessions import Array

SHORTLIST = 4096  # subwords in the head that screens drafts
_FIRST_POSITION = 2


def convert_bart(
    weights: Weights, config: dict[str, Any], screened: bool, out: Path, int8: bool
) -> None:
    table, bias = weights("model.shared.weight"), weights("final_logits_bias")[0]
    _encoder(Graph(out / "encoder.onnx", weights, int8), config, table)
    _decoder(Graph(out / "decoder.onnx", weights, int8), config, table)
    decoders.save_head(Graph(out / "head.onnx", weights, int8), table, bias)
    if int8 and screened and len(table) > 4 * SHORTLIST:
        screen = Graph(out / "screen.onnx", weights, int8)
        decoders.save_head(screen, table[:SHORTLIST], bias[:SHORTLIST])


def _encoder(graph: Graph, config: dict[str, Any], table: Array) -> None:
    size = config["encoder_attention_heads"], config["d_model"]
    x = _embedded(graph, config, table, "model.encoder")
    for number in range(config["encoder_layers"]):
        layer = f"model.encoder.layers.{number}"
        query, *keys = graph.heads(_projected(graph, x, f"{layer}.self_attn", "qkv"), *size, 3)
        mixed = graph.attend(query, keys, graph.input("bias"), *size)
        x = _fed_forward(graph, _attended(graph, x, mixed, f"{layer}.self_attn"), layer)
    outputs: dict[str, str] = {}
    for number in range(config["decoder_layers"]):
        projected = _projected(graph, x, f"model.decoder.layers.{number}.encoder_attn", "kv")
        keys = graph.heads(projected, config["decoder_attention_heads"], config["d_model"], 2)
        outputs |= decoders.source_keys(str(number), keys)
    graph.save(**outputs)


def _decoder(graph: Graph, config: dict[str, Any], table: Array) -> None:
    size = config["decoder_attention_heads"], config["d_model"]
    x = _embedded(graph, config, table, "model.decoder")
    for number in range(config["decoder_layers"]):
        layer = f"model.decoder.layers.{number}"
        projected = _projected(graph, x, f"{layer}.self_attn", "qkv")
        mixed = graph.attend_with_past(projected, number, *size)
        x = _attended(graph, x, mixed, f"{layer}.self_attn")
        query = _projected(graph, x, f"{layer}.encoder_attn", "q")
        mixed = decoders.over_source(graph, query, str(number), *size)
        x = _fed_forward(graph, _attended(graph, x, mixed, f"{layer}.encoder_attn"), layer)
    graph.save(states=x)


def _embedded(graph: Graph, config: dict[str, Any], table: Array, side: str) -> str:
    words = graph.lookup(table, graph.indices("ids"))
    if config["scale_embedding"]:
        words = graph.op("Mul", words, config["d_model"] ** 0.5)
    places = graph.weights(f"{side}.embed_positions.weight")[_FIRST_POSITION:]
    total = graph.op("Add", words, graph.op("Gather", places, graph.indices("positions")))
    return graph.norm(total, f"{side}.layernorm_embedding")


def _projected(graph: Graph, x: str, attention: str, parts: str) -> str:
    return graph.linear(x, *(f"{attention}.{part}_proj" for part in parts))


def _attended(graph: Graph, x: str, mixed: str, attention: str) -> str:
    return graph.residual(x, mixed, f"{attention}.out_proj", f"{attention}_layer_norm")


def _fed_forward(graph: Graph, x: str, layer: str) -> str:
    inner = graph.linear(x, f"{layer}.fc1", gelu=True)
    return graph.residual(x, inner, f"{layer}.fc2", f"{layer}.final_layer_norm")
