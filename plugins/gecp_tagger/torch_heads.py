"""Runs a tagger's network in torch: on a GPU, as the reference, or where it has no graphs."""

from collections.abc import Sequence

from torch import Tensor

from gecp_engine import Array, Engine, Words
from gecp_tagger.heads import Slots
from gecp_tagger.network import Network
from gecp_torch import Inference


class TorchHeads:
    def __init__(self, network: Network, engine: Engine) -> None:
        inference = Inference(network, engine)
        self.batching = inference.batching()
        self._network, self._running = network, inference.running

    def slots(self, texts: Sequence[Words], first_pieces: Sequence[int], distances: Array) -> Slots:
        with self._running():
            states = self._network.word_states(texts, with_start=True)
            inserts = self._network.inserts(states)[:, 0].float().sigmoid()
            operations = self._network.operation_logits(states, first_pieces, distances).softmax(-1)
            extents = self._network.slot_extents(states)
        return Slots(states, *(part.cpu().numpy() for part in (inserts, operations, extents)))

    def words(self, states: Tensor, distances: Array | None) -> tuple[list[float], list[int]]:
        with self._running():
            return self._network.best_words(states, distances)
