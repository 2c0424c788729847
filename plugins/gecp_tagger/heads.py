"""What the predictor needs of a tagger's network, and that network's graphs at work."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from gecp_engine import Array, Batching, Session, graph_batching, pack_rows, packed_positions
from gecp_tagger.vocabulary import UNRELATED

Rows = Sequence[Sequence[int]]


class Slots(NamedTuple):
    """Every slot of a batch, sentence after sentence."""

    states: Any
    inserts: Array
    """The chance that a word is missing after each."""
    operations: Array


class Heads(Protocol):
    batching: Batching

    def slots(self, ids: Rows, starts: Rows, own: Sequence[int], distances: Array) -> Slots:
        """`own` is each slot's first subword, and `distances` those of its rivals."""

    def words(self, states: Any, distances: Array | None) -> tuple[list[float], list[int]]:
        """The chance and index of the best replacement or, without distances, insertion."""


class GraphHeads:
    batching = graph_batching(1024)

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._slots, self._replacement, self._insertion = (
            Session(folder / f"{name}.onnx") for name in ("slots", "replacement", "insertion")
        )
        count = config["num_attention_heads"]
        self._no_keys = count, 0, config["hidden_size"] // count

    def slots(self, ids: Rows, starts: Rows, own: Sequence[int], distances: Array) -> Slots:
        feeds = pack_rows(ids) | self.no_past(len(ids))
        return self.read(feeds, packed_positions(ids, starts), own, distances)[0]

    def no_past(self, rows: int) -> dict[str, Array]:
        return dict.fromkeys(self._slots.past, np.zeros((rows, *self._no_keys), np.float32))

    def read(
        self, feeds: dict[str, Array], wanted: Array, own: Sequence[int], distances: Array
    ) -> tuple[Slots, dict[str, Array]]:
        """The slots at the `wanted` subwords, and the cache."""
        found = self._slots(**feeds, wanted=wanted, own=np.array(own), **_sparse(distances))
        slots = Slots(*(found[name] for name in Slots._fields))
        return slots, {name: found[name] for name in self._slots.past}

    def words(self, states: Any, distances: Array | None) -> tuple[list[float], list[int]]:
        if distances is None:
            chances = self._insertion(states=states)["chances"]
        else:
            chances = self._replacement(states=states, **_sparse(distances))["chances"]
        choices = chances.argmax(1)
        return chances[np.arange(len(choices)), choices].tolist(), choices.tolist()


def _sparse(distances: Array) -> dict[str, Array]:
    flat = np.flatnonzero(distances != UNRELATED)
    near = np.stack(np.divmod(flat, distances.shape[1]), 1)
    return {"near": near, "distances": distances.ravel()[flat].astype(np.int64)}
