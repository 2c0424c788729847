"""Ranks on torch.distributed. Objects travel by gloo, and GPU gradients by NCCL."""

import atexit
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from torch import Tensor, distributed
from torch.distributed.rendezvous import rendezvous

from gecp.plugin import Ranks
from gecp.system.errors import GecpError
from gecp_torch import devices

Value = TypeVar("Value")

_TIMEOUT = timedelta(hours=6)  # The others wait while the leader scores or trains alone.
_LAUNCH = ("RANK", "MASTER_ADDR", "MASTER_PORT")


class TorchRanks(Ranks):
    def __init__(self) -> None:
        if missing := [name for name in _LAUNCH if name not in os.environ]:
            raise GecpError(
                f"WORLD_SIZE is set, but not {missing[0]}. Start gecp with torchrun or "
                "accelerate launch, or unset WORLD_SIZE."
            )
        on_gpu = devices.device().type == "cuda"
        with connected():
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
        with connected():
            distributed.all_gather_object(values, value)
        return values

    def share(self, value: Value) -> Value:
        box = [value]
        with connected():
            distributed.broadcast_object_list(box, 0)
        return box[0]


def whole(tensor: Tensor) -> Tensor:
    """Return a tensor, gathered from all the ranks if FSDP has sharded it."""
    return tensor.full_tensor() if hasattr(tensor, "full_tensor") else tensor


def shard_like(model: Tensor, tensor: Tensor) -> Tensor:
    """Return this rank's part of a whole tensor, if FSDP has sharded `model`."""
    if not hasattr(model, "full_tensor"):
        return tensor
    from torch.distributed.tensor import DTensor, distribute_tensor

    assert isinstance(model, DTensor)
    return distribute_tensor(tensor, model.device_mesh, model.placements)


@contextmanager
def connected() -> Iterator[None]:
    """Explain the error that a collective raises when another rank has gone."""
    try:
        yield
    except RuntimeError as error:
        if not (isinstance(error, distributed.DistError) or re.search("gloo|NCCL", str(error))):
            raise
        cause = str(error).strip().splitlines()[0].rpartition("] ")[2].split(". ")[0]
        raise GecpError(
            f"Lost contact with another worker ({cause}). Look for its error, then launch "
            "`gecp resume RUN`, or the same command if it has a --name."
        ) from error
