"""Ranks on torch.distributed. Objects travel by gloo, and GPU gradients by NCCL."""

import atexit
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed, nn
from torch.distributed.rendezvous import rendezvous

from gecp.plugin import Ranks
from gecp.system.errors import GecpError
from gecp_torch import devices

Value = TypeVar("Value")

_TIMEOUT = timedelta(hours=6)  # The others wait while the leader scores or trains alone.
_BUCKET = 1 << 24  # This many gradient values are sent at once.
_LAUNCH = ("RANK", "MASTER_ADDR", "MASTER_PORT")


class TorchRanks(Ranks):
    def __init__(self) -> None:
        if missing := [name for name in _LAUNCH if name not in os.environ]:
            raise GecpError(
                f"WORLD_SIZE is set, but not {missing[0]}. Start gecp with torchrun or "
                "accelerate launch, or unset WORLD_SIZE."
            )
        on_gpu = devices.device().type == "cuda"
        with _connected():
            store, self.rank, self.size = next(rendezvous("env://"))
            # torchrun keeps its store over a restart, with the addresses of the dead ranks in it.
            attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
            distributed.init_process_group(
                "cpu:gloo,cuda:nccl" if on_gpu else "gloo",
                store=distributed.PrefixStore(f"gecp-{attempt}", store),  # type: ignore[attr-defined]
                rank=self.rank,
                world_size=self.size,
                timeout=_TIMEOUT,
            )
        atexit.register(distributed.destroy_process_group)

    def gather(self, value: Value) -> list[Value]:
        values: list[Any] = [None] * self.size
        with _connected():
            distributed.all_gather_object(values, value)
        return values

    def share(self, value: Value) -> Value:
        box = [value]
        with _connected():
            distributed.broadcast_object_list(box, 0)
        return box[0]


def average_gradients(parameters: Sequence[nn.Parameter], ranks: Ranks) -> None:
    """Average the gradients over the ranks. A weight that a rank's batch did not use counts as
    having a gradient of zero there."""
    if ranks.size == 1:
        return
    for bucket in _buckets(parameters):
        gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in bucket]
        flat = torch.cat([gradient.flatten() for gradient in gradients]) / ranks.size
        with _connected():
            distributed.all_reduce(flat)
        for parameter, mean in zip(bucket, flat.split([p.numel() for p in bucket]), strict=True):
            parameter.grad = mean.view_as(parameter)


def _buckets(parameters: Sequence[nn.Parameter]) -> Iterator[list[nn.Parameter]]:
    bucket, size = [], 0
    for number, parameter in enumerate(parameters, 1):
        bucket.append(parameter)
        size += parameter.numel()
        if size >= _BUCKET or number == len(parameters):
            yield bucket
            bucket, size = [], 0


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[0].rpartition("] ")[2].split(". ")[0]
        raise GecpError(
            f"Lost contact with another worker ({cause}). Look for its error, then launch "
            "`gecp resume RUN`, or the same command if it has a --name."
        ) from error
