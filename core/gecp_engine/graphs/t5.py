"""The graphs of T5, mT5 and FLAN-T5."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gecp_engine.graphs import decoders
from gecp_engine.graphs.builder import Graph
from gecp_engine.graphs.weights import Weights
from gecp_engine.sessions import Array


def convert_t5(weights: Weights, config: dict[str, Any], out: Path, int8: bool) -> None:
    def table(name: str) -> Array:
        """A tied table is stored only once."""
        return weights(f"{name}.weight" if f"{name}.weight" in weights else "shared.weight")

    encoder, decoder = (
        _Stack(Graph(out / f"{name}.onnx", weights, int8), config, name)
        for name in ("encoder", "decoder")
    )
    weights("shared.weight")
    _encoder(encoder, table("encoder.embed_tokens"))
    _decoder(decoder, table("decoder.embed_tokens"))
    is_scaled = config["model_type"] == "t5" and config.get("scale_decoder_outputs", True)
    output = table("lm_head") * np.float32(config["d_model"] ** -0.5 if is_scaled else 1)
    decoders.save_head(Graph(out / "head.onnx", weights, int8), output, np.zeros(len(output)))


@dataclass(frozen=True)
class _Stack:
    graph: Graph
    config: dict[str, Any]
    name: str

    @property
    def size(self) -> tuple[int, int]:
        return self.config["num_heads"], self.config["num_heads"] * self.config["d_kv"]

    def blocks(self, name: str) -> list[str]:
        count = self.config["num_layers" if name == "encoder" else "num_decoder_layers"]
        return [f"{name}.block.{number}.layer" for number in range(count)]

    def norm(self, x: str, layer: str) -> str:
        return self.graph.rms_norm(x, layer, self.config["layer_norm_epsilon"])

    def linear(self, x: str, *layers: str) -> str:
        """T5 has no biases. Nor does it scale its scores, so the queries undo `attend`'s scale."""
        scales = (self.config["d_kv"] ** 0.5 if name.endswith(".q") else 1 for name in layers)
        parts = zip(layers, scales, strict=True)
        weight = np.concatenate(
            [self.graph.weights(f"{n}.weight") * np.float32(s) for n, s in parts]
        )
        return self.graph.affine(x, weight, np.zeros(len(weight)))

    def attended(self, x: str, layer: str, kind: str, parts: str, mix: Callable[[str], str]) -> str:
        names = (f"{layer}.{kind}.{part}" for part in parts)
        mixed = mix(self.linear(self.norm(x, f"{layer}.layer_norm"), *names))
        return self.graph.op("Add", x, self.linear(mixed, f"{layer}.{kind}.o"))

    def fed_forward(self, x: str, layer: str) -> str:
        op, normed = self.graph.op, self.norm(x, f"{layer}.layer_norm")
        dense = f"{layer}.DenseReluDense"
        if self.config["feed_forward_proj"] == "relu":
            inner = op("Relu", self.linear(normed, f"{dense}.wi"))
        else:
            gate = op("FastGelu", self.linear(normed, f"{dense}.wi_0"))
            inner = op("Mul", gate, self.linear(normed, f"{dense}.wi_1"))
        return op("Add", x, self.linear(inner, f"{dense}.wo"))

    def bias(self) -> str:
        """Return the mask plus each head's bias for the distance from a query to a key."""
        graph, reach = self.graph, self.config["relative_attention_max_distance"]
        table = graph.weights(
            f"{self.name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        )
        by_distance = table[_buckets(len(table), reach, self.name == "encoder")]
        near = graph.op("Add", graph.op("Clip", graph.indices("distances"), -reach, reach), reach)
        by_head = graph.op("Transpose", graph.op("Gather", by_distance, near), perm=[0, 3, 1, 2])
        return graph.op("Add", graph.input("bias"), by_head)


def _buckets(count: int, reach: int, both_ways: bool) -> Array:
    """Give the bucket of each key position minus query position, from `-reach` to `reach`.

    Half of a direction's buckets are exact distances, and the rest grow logarithmically.
    """
    signed = np.arange(-reach, reach + 1)
    count = count // 2 if both_ways else count
    distances, exact = np.abs(signed) if both_ways else np.maximum(-signed, 0), count // 2
    ratios = np.log(np.maximum(distances, exact).astype(np.float32) / np.float32(exact))
    far = exact + (ratios / np.float32(np.log(reach / exact)) * np.float32(count - exact)).astype(
        int
    )
    buckets: Array = np.where(distances < exact, distances, np.minimum(far, count - 1))
    return buckets + count * (signed > 0) if both_ways else buckets


def _encoder(stack: _Stack, table: Array) -> None:
    graph, bias = stack.graph, stack.bias()

    def over_itself(projected: str) -> str:
        query, *keys = graph.heads(projected, *stack.size, 3)
        return graph.attend(query, keys, bias, *stack.size)

    x = graph.lookup(table, graph.indices("ids"))
    for block in stack.blocks("encoder"):
        x = stack.attended(x, f"{block}.0", "SelfAttention", "qkv", over_itself)
        x = stack.fed_forward(x, f"{block}.1")
    x, outputs = stack.norm(x, "encoder.final_layer_norm"), dict[str, str]()
    for number, block in enumerate(stack.blocks("decoder")):
        projected = stack.linear(x, *(f"{block}.1.EncDecAttention.{part}" for part in "kv"))
        outputs |= decoders.source_keys(str(number), graph.heads(projected, *stack.size, 2))
    graph.save(**outputs)


def _decoder(stack: _Stack, table: Array) -> None:
    graph, bias, size = stack.graph, stack.bias(), stack.size

    def decoded(x: str, number: int, block: str) -> str:
        def over_past(projected: str) -> str:
            return graph.attend_with_past(projected, number, *size, bias)

        def over_source(query: str) -> str:
            return decoders.over_source(graph, query, str(number), *size)

        x = stack.attended(x, f"{block}.0", "SelfAttention", "qkv", over_past)
        x = stack.attended(x, f"{block}.1", "EncDecAttention", "q", over_source)
        return stack.fed_forward(x, f"{block}.2")

    x = graph.lookup(table, graph.indices("ids"))
    for number, block in enumerate(stack.blocks("decoder")):
        x = decoded(x, number, block)
    graph.save(states=stack.norm(x, "decoder.final_layer_norm"))
