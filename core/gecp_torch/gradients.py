"""Computes the gradient of one step, over its batches and its ranks."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Generic

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from gecp.plugin import FitJob
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.seeds import derive_seed
from gecp_torch import devices
from gecp_torch.backbone import stacked_layers
from gecp_torch.options import LoopOptions
from gecp_torch.perturbation import perturbed, with_gradients, word_embeddings
from gecp_torch.replicas import Replica
from gecp_torch.task import Item, Task

_MIN_PLAIN_WEIGHT = 1e-4  # The plain loss is never dropped: it gives the direction to perturb.


class Gradients(Generic[Item]):
    def __init__(self, task: Task[Item], job: FitJob, replica: Replica) -> None:
        self._task, self._job, self._replica = task, job, replica
        self._options: LoopOptions = job.options
        self._tables = word_embeddings(task.network) if self._options.perturbation else []
        self._pieces = 1  # Each batch is split into this many, if it is too large for the device.
        self.forward_seconds = 0.0
        """The time in the forward passes so far. On a GPU, it covers only their launch."""

    def compute(self, batches: Sequence[list[Item]], first: int) -> Tensor:
        """Fill the gradients, and return the mean loss. `first` numbers the first batch."""
        while True:
            try:
                return self._attempt(batches, first)
            except torch.OutOfMemoryError:
                pass  # Leaving the handler frees the tensors of the failed pass.
            # Other ranks may be waiting inside a pass, so a rank cannot start over by itself.
            if self._job.ranks.size > 1 or self._pieces >= max(map(len, batches)):
                raise GecpError(
                    f"{self._job.name}: the device is out of memory. Lower batch_tokens and raise "
                    "accumulation by the same factor, or set checkpointing=true."
                )
            self._task.network.zero_grad()
            self._pieces *= 2
            log.warning(
                f"{self._job.name}: out of memory, so each batch now runs in {self._pieces} parts."
            )

    def _attempt(self, batches: Sequence[list[Item]], first: int) -> Tensor:
        passes = [
            (piece, derive_seed(self._job.seed, "step", number), share / len(batches))
            for number, batch in enumerate(batches, first)
            for piece, share in self._split(batch)
        ]
        tables, losses = self._tables, []
        second = self._options.perturbed_share if tables else 0.0
        for number, (piece, seed, weight) in enumerate(passes, 1):
            is_last, plain = number == len(passes), max(1 - second, _MIN_PLAIN_WEIGHT)
            with with_gradients(tables):
                loss = self._backward(piece, seed, weight * plain, is_last and not tables)
            if tables:
                with perturbed(tables, self._options.perturbation):
                    self._backward(piece, seed, weight * second, is_last)
            losses.append(weight * loss)
        return torch.stack(losses).sum()

    def _split(self, batch: list[Item]) -> Iterator[tuple[list[Item], float]]:
        """Yield the batch's pieces, each with its share of the subwords."""
        lengths, count = [*map(self._task.length, batch)], min(self._pieces, len(batch))
        for start in range(count):
            yield batch[start::count], sum(lengths[start::count]) / sum(lengths)

    def _backward(self, items: list[Item], seed: int, weight: float, is_last: bool) -> Tensor:
        precision, began = self._options.precision, time.monotonic()
        torch.manual_seed(seed)
        with self._replica.passing(is_last), devices.attention(precision):
            with devices.autocast(precision):
                loss = self._replica.forward(partial(self._task.loss, items))
            self.forward_seconds += time.monotonic() - began
            (weight * loss).backward()
        return loss.detach().float()


@contextmanager
def checkpointing(network: nn.Module, enabled: bool) -> Iterator[None]:
    """Within the block, each layer keeps only its input, and runs again in the backward pass."""
    layers = set(stacked_layers(network) if enabled else ())
    for layer in layers:
        vars(layer)["forward"] = partial(checkpoint, layer.forward, use_reentrant=False)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]
