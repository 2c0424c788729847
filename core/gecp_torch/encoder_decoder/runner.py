"""Runs an encoder-decoder in torch: on a GPU, as the reference, or where it has no graph."""

from collections.abc import Sequence

import torch
from torch import Tensor

from gecp_engine.decoding.protocols import Choice, Rows, until_mismatch
from gecp_engine.decoding.values import Source
from gecp_engine.engines import Engine
from gecp_torch.batching import pad_rows
from gecp_torch.encoder_decoder.network import Network
from gecp_torch.inference import Inference


class TorchRunner:
    def __init__(self, network: Network, engine: Engine) -> None:
        self.network = network
        self.inference = Inference(network, engine)
        # A pass may hold the log-probabilities of every subword of a batch, 2.5 GB for BART.
        self.batching = self.inference.batching(3072, 8192)

    def lookahead(self, rows: int) -> int:
        """Rows that drift apart have to be read again, which only a GPU can afford."""
        if self.inference.is_reference:
            return 0
        return 16 if rows == 1 or self.network.device.type != "cpu" else 1

    def start(self, sources: Sequence[Source]) -> "_Batch":
        return _Batch(self, sources)

    def attention(self, source: Source, tokens: Sequence[int]) -> list[list[float]]:
        with self.inference.running():
            weights = self.network.attention(source, pad_rows([tokens], 0, self.network.device))
        return (weights.float() / weights.float().sum(-1, keepdim=True)).tolist()


class _Batch:
    """The cache is as long as the shortest row. The other rows' further tokens are read again."""

    def __init__(self, runner: TorchRunner, sources: Sequence[Source]) -> None:
        self._network, self._running = runner.network, runner.inference.running
        with self._running():
            self._state = self._network.start(sources)
        self._owners = list(range(len(sources)))
        self._uncached: Rows = [[]] * len(sources)
        self._latest: Rows = []

    def best(self, tokens: Rows, count: int) -> list[list[Choice]]:
        log_probs, ends = self._read(tokens)
        last = log_probs[range(len(ends)), [end - 1 for end in ends]]
        return _choices(*last.topk(min(count, last.shape[-1])))

    def check(self, tokens: Rows, expected: Rows) -> list[list[Choice]]:
        log_probs, ends = self._read(tokens)
        rows = zip(_choices(*log_probs.max(-1)), ends, expected, strict=True)
        return [until_mismatch(row[end - len(wanted) : end], wanted) for row, end, wanted in rows]

    def keep(self, rows: Sequence[int], accepted: Sequence[int]) -> None:
        fed = max(len(a) + len(b) for a, b in zip(self._uncached, self._latest, strict=True))
        pairs = zip(rows, accepted, strict=True)
        kept = [[*self._uncached[row], *self._latest[row][:count]] for row, count in pairs]
        shortest, owners = min(map(len, kept)), [self._owners[row] for row in rows]
        with self._running():
            if list(rows) != list(range(len(self._owners))):
                chosen = torch.tensor(rows, device=self._network.device)
                self._state.select(chosen, owners == self._owners)
            if fed > shortest:
                self._state.forget(fed - shortest)
        self._owners, self._uncached = owners, [row[shortest:] for row in kept]

    def _read(self, tokens: Rows) -> tuple[Tensor, list[int]]:
        self._latest = tokens
        rows = [[*old, *new] for old, new in zip(self._uncached, tokens, strict=True)]
        with self._running():
            log_probs = self._network.step(self._state, pad_rows(rows, 0, self._network.device))
        return log_probs, [*map(len, rows)]


def _choices(values: Tensor, ids: Tensor) -> list[list[Choice]]:
    rows = zip(ids.tolist(), values.tolist(), strict=True)
    return [list(zip(*row, strict=True)) for row in rows]
