"""A tagger's network at work in torch: on a GPU, as the reference, or where it has no graphs."""

from collections.abc import Sequence

from torch import Tensor

from gecp_engine import Array, Engine
from gecp_tagger.heads import Rows, Slots
from gecp_tagger.network import Network
from gecp_torch import Inference, slot_states


class TorchHeads:
    def __init__(self, network: Network, engine: Engine) -> None:
        inference = Inference(network, engine)
        self.batching = inference.batching()
        self._network, self._running = network, inference.running

    def slots(self, ids: Rows, starts: Rows, own: Sequence[int], distances: Array) -> Slots:
        with self._running():
            states = slot_states(self._network.encoder, ids, starts)
            inserts = self._network.inserts(states)[:, 0].float().sigmoid()
            operations = self._network.operation_logits(states, own, distances).softmax(-1)
        return Slots(states, inserts.cpu().numpy(), operations.cpu().numpy())

    def words(self, states: Tensor, distances: Array | None) -> tuple[list[float], list[int]]:
        with self._running():
            if distances is None:
                logits = self._network.insertion_logits(states)
            else:
                logits = self._network.replacement_logits(states, distances)
            chances, choices = logits.softmax(-1).max(-1)
        return chances.tolist(), choices.tolist()
