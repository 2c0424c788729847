"""The graphs of the copying decoder's own layers. `Copier` in `gecp_torch` explains them."""

import numpy as np
from onnx import TensorProto

from gecp_engine.decoding.cursor import KEY_WIDTH, NEVER, REACH
from gecp_engine.graphs.builder import Graph
from gecp_engine.sessions import Array


def source(graph: Graph, memory: str) -> dict[str, str]:
    """Return the encoder's states at the draft, and their keys."""
    drafts = graph.indices("drafts")
    states = graph.op("Gather", memory, drafts)
    keys = graph.op("Gather", graph.linear(memory, "copier.key"), drafts)
    return {"source_states": states, "source_keys": keys}


def hint(graph: Graph) -> str:
    def at(name: str) -> str:
        place = graph.op("Concat", graph.indices("row"), graph.indices(name), axis=1)
        return graph.op("GatherND", graph.input("source_states"), place)

    strayed = graph.op("Mul", graph.linear(at("before"), "copier.strayed"), graph.input("strayed"))
    return graph.op("Add", at("cursor"), strayed)


def scores(graph: Graph, states: str) -> dict[str, str]:
    """Return, for each subword that is read, the pointer over the draft and the gate's logit."""
    rows = graph.op("Squeeze", graph.indices("row"), [1])
    keys = graph.op("Gather", graph.input("source_keys"), rows)
    query = graph.op("Unsqueeze", graph.linear(states, "copier.query"), [2])
    match = graph.op("Squeeze", graph.op("MatMul", keys, query), [2])
    near = graph.op("Add", graph.op("Clip", graph.indices("distance"), -REACH, REACH), REACH)
    offsets = graph.op("GatherElements", graph.linear(states, "copier.offsets"), near, axis=1)
    excess = graph.input("excess")
    penalty = graph.op("Mul", graph.op("Min", excess, 3.0), graph.weights("copier.slope"))
    logits = graph.op("Add", graph.op("Mul", match, KEY_WIDTH**-0.5), offsets)
    is_past_end = graph.op("Greater", excess, NEVER / 2)
    pointer = graph.op("Where", is_past_end, -NEVER, graph.op("Sub", logits, penalty))
    return {"pointer": graph.op("Softmax", pointer), "gate": graph.linear(states, "copier.gate")}


def save_head(graph: Graph, table: Array) -> None:
    weights, op = graph.weights, graph.op
    spellings = weights("copier.spellings").astype(np.int32)
    columns = graph.indices("columns")
    current = op("GatherElements", columns, graph.indices("cursor"), axis=1)
    logits = graph.affine(graph.input("states"), table, weights("bias"))
    same_spelling = op("Equal", op("Gather", spellings, current), spellings)
    alike = op("Cast", same_spelling, to=TensorProto.FLOAT)
    current_logit = op("GatherElements", logits, current, axis=1)
    candidates = op("Add", logits, op("Mul", alike, weights("copier.alike")))
    never = op("Sub", op("Mul", current_logit, 0.0), NEVER)
    candidates = op("ScatterElements", candidates, current, never, axis=1)
    margin = op("Sub", graph.log_sum_exp(candidates), current_logit)
    weighted_margin = op("Mul", margin, weights("copier.doubt"))
    writes = op("Sigmoid", op("Add", graph.input("gate"), weighted_margin))
    copies = op("Mul", op("Sub", 1.0, writes), graph.input("pointer"))
    written = op("Mul", writes, op("Softmax", candidates))
    mixed = op("ScatterElements", written, columns, copies, axis=1, reduction="add")
    graph.save(log_probs=op("Log", op("Add", mixed, 1e-12)))
