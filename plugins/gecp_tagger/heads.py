"""What the predictor needs of a tagger's network, and its implementation with graphs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from gecp_engine import Array, Batching, Session, Words, graph_batching, pack_rows, packed_positions
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.vocabulary import related_places


class Slots(NamedTuple):
    """The network's output for every slot of a batch, sentence after sentence."""

    states: Any
    inserts: Array
    """The probability that a word is missing after each slot."""
    operations: Array
    """The probability of each operation at each slot."""
    extents: Array
    """The vectors that the module `extents` reads. They are empty without `phrases`."""


class Heads(Protocol):
    batching: Batching

    def slots(self, texts: Sequence[Words], first_pieces: Sequence[int], distances: Array) -> Slots:
        """Encode a batch. The last two arguments come from `TaggerCodec.slot_features`."""

    def words(self, states: Any, distances: Array | None) -> tuple[list[float], list[int]]:
        """Return the probability and the index of the best replacement for each state, or of the
        best insertion if there are no distances."""


class GraphHeads:
    batching = graph_batching(1024)

    def __init__(self, folder: Path, codec: TaggerCodec) -> None:
        self._subwords, config = codec.subwords, codec.backbone_config
        self._slots, self._replacement, self._insertion = (
            Session(folder / f"{name}.onnx") for name in ("slots", "replacement", "insertion")
        )
        count = config["num_attention_heads"]
        self._no_keys = count, 0, config["hidden_size"] // count

    def slots(self, texts: Sequence[Words], first_pieces: Sequence[int], distances: Array) -> Slots:
        ids, starts = self._subwords.encode_batch(texts, with_start=True)
        feeds = pack_rows(ids) | self.no_past(len(ids))
        return self.read(feeds, packed_positions(ids, starts), first_pieces, distances)[0]

    def no_past(self, rows: int) -> dict[str, Array]:
        return dict.fromkeys(self._slots.past, np.zeros((rows, *self._no_keys), np.float32))

    def read(
        self, feeds: dict[str, Array], wanted: Array, first_pieces: Sequence[int], distances: Array
    ) -> tuple[Slots, dict[str, Array]]:
        """Return the slots at the `wanted` subwords, and the cache of keys and values."""
        feeds = feeds | {"wanted": wanted, "own": np.array(first_pieces)} | _sparse(distances)
        outputs = self._slots(**feeds)
        outputs.setdefault("extents", outputs["states"][:, :0])
        slots = Slots(*(outputs[name] for name in Slots._fields))
        return slots, {name: outputs[name] for name in self._slots.past}

    def words(self, states: Any, distances: Array | None) -> tuple[list[float], list[int]]:
        if distances is None:
            probabilities = self._insertion(states=states)["chances"]
        else:
            probabilities = self._replacement(states=states, **_sparse(distances))["chances"]
        choices = probabilities.argmax(1)
        return probabilities[np.arange(len(choices)), choices].tolist(), choices.tolist()


def _sparse(distances: Array) -> dict[str, Array]:
    return dict(zip(("near", "distances"), related_places(distances), strict=True))
