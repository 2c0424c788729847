"""A rank's copy of the network. Accelerate wraps it in DDP, or shards it if its configuration asks
for FSDP."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from gecp.plugin import FitJob
from gecp.system.errors import GecpError
from gecp_torch import devices
from gecp_torch.backbone import stacked_layers
from gecp_torch.distributed import connected, whole


class _Loss(nn.Module):
    """A task's loss calls any methods of its network, but DDP and FSDP watch only `forward`."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        # If the first batch used every parameter, DDP would warn that it looks for unused ones.
        self.unused = nn.Parameter(torch.zeros(1))
        # Accelerate shards by the classes that are named here.
        self._no_split_modules = sorted({type(layer).__name__ for layer in stacked_layers(network)})

    def forward(self, compute: Callable[[], Tensor]) -> Tensor:
        return compute()


class Replica:
    """With one rank, nothing is wrapped, so a program's own Accelerator is left alone."""

    def __init__(self, network: nn.Module, optimizer: Optimizer, job: FitJob) -> None:
        self._network, self._accelerator = network, None
        self.forward: Callable[[Callable[[], Tensor]], Tensor] = _Loss(network)
        if job.ranks.size > 1:
            self._accelerator = _accelerator(job)
            # Later versions of torch warn of `broadcast_buffers`, which Accelerate always passes.
            with connected(), warnings.catch_warnings(action="ignore", category=FutureWarning):
                self.forward, _ = self._accelerator.prepare(self.forward, optimizer)

    @contextmanager
    def passing(self, is_last: bool) -> Iterator[None]:
        """Run a forward and a backward pass. Only a step's last pass averages over the ranks."""
        if self._accelerator is None:
            yield
            return
        with connected(), nullcontext() if is_last else self._accelerator.no_sync(self.forward):
            yield

    def close(self) -> None:
        """Give the network its whole parameters back, so that the leader can save it alone."""
        plain: dict[int, nn.Parameter] = {}
        named = list(self._network.named_parameters(remove_duplicate=False))
        for name, parameter in named:
            if id(parameter) not in plain:
                if (tensor := whole(parameter)) is parameter:
                    continue
                plain[id(parameter)] = nn.Parameter(tensor.detach().cpu(), parameter.requires_grad)
            owner, _, leaf = name.rpartition(".")
            setattr(self._network.get_submodule(owner), leaf, plain[id(parameter)])
        if self._accelerator is not None:
            self._accelerator.free_memory()


def _accelerator(job: FitJob) -> Any:
    from accelerate import Accelerator, DistributedDataParallelKwargs, DistributedType

    # A batch may leave a head unused, and no buffer changes during training.
    ddp = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
    on_cpu = devices.device().type == "cpu"
    accelerator = Accelerator(cpu=on_cpu, mixed_precision="no", kwargs_handlers=[ddp])
    kind = accelerator.distributed_type
    if kind == DistributedType.DEEPSPEED or (
        kind == DistributedType.FSDP and not accelerator.is_fsdp2
    ):
        raise GecpError("gecp trains with DDP or FSDP 2. Change Accelerate's configuration.")
    if accelerator.is_fsdp2 and job.options.perturbation:
        raise GecpError("The gradient defence cannot move sharded embeddings. Train it with DDP.")
    return accelerator
