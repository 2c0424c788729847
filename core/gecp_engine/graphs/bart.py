"""The graphs of BART as transformers saves it, and of fairseq's other Transformers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gecp_engine.decoding.values import FIRST_POSITION, FairseqConfig
from gecp_engine.graphs import decoders
from gecp_engine.graphs.builder import Graph
from gecp_engine.graphs.weights import Weights
from gecp_engine.sessions import Array

SHORTLIST = 4096  # The head that screens drafts knows only this many common subwords.


def convert_bart(
    weights: Weights, config: dict[str, Any], screened: bool, out: Path, int8: bool
) -> None:
    fields = {key: value for key, value in config.items() if key != "model_type"}
    config = FairseqConfig.model_validate(fields).model_dump()
    tables = {name: weights(f"model.{name}.weight") for name in set(config["tables"])}
    source, target, output = (tables[name] for name in config["tables"])
    bias = weights("final_logits_bias")[0]
    _encoder(_Side(Graph(out / "encoder.onnx", weights, int8), config, "encoder"), source)
    _decoder(_Side(Graph(out / "decoder.onnx", weights, int8), config, "decoder"), target)
    decoders.save_head(Graph(out / "head.onnx", weights, int8), output, bias)
    if int8 and screened and len(output) > 4 * SHORTLIST:
        screen = Graph(out / "screen.onnx", weights, int8)
        decoders.save_head(screen, output[:SHORTLIST], bias[:SHORTLIST])


@dataclass(frozen=True)
class _Side:
    graph: Graph
    config: dict[str, Any]
    name: str

    @property
    def size(self) -> tuple[int, int]:
        return self.config[f"{self.name}_attention_heads"], self.config["d_model"]

    @property
    def layers(self) -> list[str]:
        return [f"model.{self.name}.layers.{n}" for n in range(self.config[f"{self.name}_layers"])]

    def embedded(self, table: Array) -> str:
        graph = self.graph
        words = graph.lookup(table, graph.indices("ids"))
        if self.config["scale_embedding"]:
            words = graph.op("Mul", words, self.config["d_model"] ** 0.5)
        places = graph.weights(f"model.{self.name}.embed_positions.weight")[FIRST_POSITION:]
        total = graph.op("Add", words, graph.op("Gather", places, graph.indices("positions")))
        return self.normed(total, "embedding_norm", "layernorm_embedding")

    def normed(self, x: str, flag: str, norm: str) -> str:
        has_it = self.name in self.config[flag]
        return self.graph.norm(x, f"model.{self.name}.{norm}") if has_it else x

    def attended(self, x: str, attention: str, parts: str, mix: Callable[[str], str]) -> str:
        def update(y: str) -> str:
            return mix(_projected(self.graph, y, attention, parts))

        return self._added(x, update, f"{attention}.out_proj", f"{attention}_layer_norm")

    def fed_forward(self, x: str, layer: str) -> str:
        def inner(y: str) -> str:
            is_gelu = self.config["activation_function"] == "gelu"
            result = self.graph.linear(y, f"{layer}.fc1", gelu=is_gelu)
            return result if is_gelu else self.graph.op("Relu", result)

        return self._added(x, inner, f"{layer}.fc2", f"{layer}.final_layer_norm")

    def _added(self, x: str, update: Callable[[str], str], linear: str, norm: str) -> str:
        graph = self.graph
        if self.name in self.config["norm_first"]:
            return graph.op("Add", x, graph.linear(update(graph.norm(x, norm)), linear))
        return graph.residual(x, update(x), linear, norm)


def _encoder(side: _Side, table: Array) -> None:
    graph, config = side.graph, side.config

    def over_itself(projected: str) -> str:
        query, *keys = graph.heads(projected, *side.size, 3)
        return graph.attend(query, keys, graph.input("bias"), *side.size)

    x = side.embedded(table)
    for layer in side.layers:
        x = side.fed_forward(side.attended(x, f"{layer}.self_attn", "qkv", over_itself), layer)
    x = side.normed(x, "final_norm", "layer_norm")
    outputs: dict[str, str] = {}
    for number in range(config["decoder_layers"]):
        projected = _projected(graph, x, f"model.decoder.layers.{number}.encoder_attn", "kv")
        keys = graph.heads(projected, config["decoder_attention_heads"], config["d_model"], 2)
        outputs |= decoders.source_keys(str(number), keys)
    graph.save(**outputs)


def _decoder(side: _Side, table: Array) -> None:
    graph, size = side.graph, side.size

    def decoded(x: str, number: int, layer: str) -> str:
        x = side.attended(
            x, f"{layer}.self_attn", "qkv", lambda qkv: graph.attend_with_past(qkv, number, *size)
        )
        x = side.attended(
            x,
            f"{layer}.encoder_attn",
            "q",
            lambda q: decoders.over_source(graph, q, str(number), *size),
        )
        return side.fed_forward(x, layer)

    x = side.embedded(table)
    for number, layer in enumerate(side.layers):
        x = decoded(x, number, layer)
    graph.save(states=side.normed(x, "final_norm", "layer_norm"))


def _projected(graph: Graph, x: str, attention: str, parts: str) -> str:
    return graph.linear(x, *(f"{attention}.{part}_proj" for part in parts))
