"""The graph of the encoder of BERT, RoBERTa and similar models."""

from typing import Any

from gecp_engine.graphs.builder import Graph


def bert_graph(
    graph: Graph,
    config: dict[str, Any],
    prefix: str,
    wanted: str | None = None,
    cached: bool = False,
) -> str:
    """Add a BERT-like encoder to a graph, which then takes the feeds of `pack_rows`.

    Args:
        graph: The graph to add to.
        config: The backbone's `config.json`.
        prefix: The name under which the encoder's weights are stored.
        wanted: A value that indexes the subwords whose states are needed. By default, all are.
        cached: Whether attention also reads and extends a cache of keys and values.

    Returns:
        The name of the last layer's states.

    Example:
        ```python
        states = bert_graph(graph, read_config(folder), "encoder")
        graph.save(states=states)
        ```
    """
    weights, epsilon = graph.weights, config["layer_norm_eps"]
    count, width = config["num_attention_heads"], config["hidden_size"]

    def table(kind: str) -> Any:
        return weights(f"{prefix}.embeddings.{kind}_embeddings.weight")

    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    places = table("position")[first:] + table("token_type")[0]
    words = graph.lookup(table("word"), graph.indices("ids"))
    x = graph.op("Add", words, graph.op("Gather", places, graph.indices("positions")))
    x = graph.norm(x, f"{prefix}.embeddings.LayerNorm", epsilon)

    def finish(x: str, update: str, layer: str) -> str:
        return graph.residual(x, update, f"{layer}.dense", f"{layer}.LayerNorm", epsilon)

    for number in range(config["num_hidden_layers"]):
        layer = f"{prefix}.encoder.layer.{number}"
        names = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
        projected = graph.linear(x, *names)
        if cached:
            mixed = graph.attend_with_past(projected, number, count, width)
        else:
            query, *keys = graph.heads(projected, count, width, 3)
            mixed = graph.attend(query, keys, graph.input("bias"), count, width)
        if wanted and number == config["num_hidden_layers"] - 1:
            x, mixed = graph.op("Gather", x, wanted), graph.op("Gather", mixed, wanted)
        x = finish(x, mixed, f"{layer}.attention.output")
        x = finish(x, graph.linear(x, f"{layer}.intermediate.dense", gelu=True), f"{layer}.output")
    return x
