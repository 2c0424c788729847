"""The parts that the graphs of every encoder-decoder share.

The encoder's outputs named `source_*` have a row for each sentence, and are fed to the decoder
unchanged.
"""

from gecp_engine.graphs.builder import Graph
from gecp_engine.sessions import Array


def source_keys(name: str, keys: list[str]) -> dict[str, str]:
    return {f"source_{name}_{part}": value for part, value in zip("kv", keys, strict=True)}


def over_source(graph: Graph, query: str, name: str, count: int, width: int) -> str:
    keys = [graph.input(f"source_{name}_{part}") for part in "kv"]
    (by_head,) = graph.heads(query, count, width, 1)
    return graph.attend(by_head, keys, graph.input("source_bias"), count, width)


def save_head(graph: Graph, table: Array, bias: Array) -> None:
    logits = graph.affine(graph.input("states"), table, bias)
    graph.save(log_probs=graph.op("LogSoftmax", logits))
