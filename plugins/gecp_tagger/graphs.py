"""The tagger's network as graphs. `network` has the same in torch, with the reasons for its design.

Exports store the names of the inputs and outputs: `own` is each slot's first subword, and `chances`
are probabilities.
"""

from pathlib import Path

import numpy as np

from gecp_engine import Array
from gecp_engine.graphs import Graph, Weights, bert_graph
from gecp_tagger import extents
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.vocabulary import COMMON_WORDS, UNRELATED


def convert_tagger(folder: Path, codec: TaggerCodec, out: Path, int8: bool) -> None:
    weights = Weights(folder)
    embeddings = weights("encoder.embeddings.word_embeddings.weight")
    table = np.stack([embeddings[list(pieces)].mean(0) for pieces in codec.pieces()])
    for head in ("insertion", "replacement"):
        graph = Graph(out / f"{head}.onnx", weights, int8)
        _, logits = _words(graph, graph.input("states"), head, table)
        graph.save(chances=graph.op("Softmax", logits))

    graph = Graph(out / "slots.onnx", weights, int8)
    op = graph.op
    wanted = graph.indices("wanted")
    states = bert_graph(graph, codec.backbone_config, "encoder", wanted, cached=True)
    query, candidates = _words(graph, states, "replacement", table, COMMON_WORDS)
    current = op("Mul", query, graph.lookup(embeddings, graph.indices("own")))
    margin = op("Sub", graph.log_sum_exp(candidates), op("ReduceSum", current, [1]))
    margin = op("Mul", margin, weights("doubt", codec.tags.size))
    graph.save(
        states=states,
        inserts=op("Squeeze", op("Sigmoid", graph.linear(states, "inserts")), [1]),
        operations=op("Softmax", op("Add", graph.linear(states, "operation"), margin)),
        **({"extents": _extents(graph, states)} if codec.config.phrases else {}),
    )
    weights.close()


def _extents(graph: Graph, states: str) -> str:
    """The layer is small, so it stays in float32."""
    product = graph.op("MatMul", states, graph.weights("extents.weight", extents.WIDTH).T)
    return graph.op("Add", product, graph.weights("extents.bias"))


def _words(
    graph: Graph, states: str, head: str, table: Array, count: int | None = None
) -> tuple[str, str]:
    """Return a word head's query, and its logits for the first `count` words."""
    bias = graph.weights(f"{head}.bias", len(table))[:count]
    offsets, table = graph.weights(f"{head}.offsets"), table[:count].copy()
    table[: len(offsets)] += offsets
    query = graph.norm(graph.linear(states, f"{head}.dense", gelu=True), f"{head}.norm")
    if head == "insertion":
        return query, graph.affine(query, table, bias)
    prior = np.append(graph.weights("spelling"), np.float32(-1e4))
    logits = graph.affine(query, table, bias + prior[UNRELATED])
    bonus = graph.op("Gather", prior - prior[UNRELATED], graph.indices("distances"))
    return query, graph.op("ScatterND", logits, graph.indices("near"), bonus, reduction="add")
