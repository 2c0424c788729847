"""Saves the state of a stage, from which training goes on as if it had never stopped.

Batches and random draws derive from the step number, so the weights, the optimizer's state and a
few counts are enough.
"""

import time
from dataclasses import dataclass, field

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torch.optim import Optimizer

from gecp.plugin import FitJob
from gecp.system.atomic import atomic_write, remove_partial_files
from gecp.system.errors import GecpError
from gecp_torch.batch_stream import Position
from gecp_torch.distributed import shard_like, whole
from gecp_torch.schedule import Schedule
from gecp_torch.weights import save_tensors

_MAX_SHARE = 0.05  # Snapshots take at most this share of the time.


@dataclass
class Progress:
    step: int = 0
    position: Position = field(default_factory=Position)
    batch_tokens: int | None = None
    """The size of a batch, which is kept even if a resumed run has another device."""
    losses: list[float] = field(default_factory=list)


class Snapshots:
    def __init__(self, job: FitJob, model: nn.Module, optimizer: Optimizer) -> None:
        self._job, self._path = job, job.scratch / "snapshot.safetensors"
        self._trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self._optimizer = optimizer
        self._last, self._interval = time.monotonic(), job.options.snapshot_seconds

    @property
    def is_due(self) -> bool:
        return bool(time.monotonic() - self._last >= self._interval)

    def save(self, progress: Progress, schedule: Schedule) -> None:
        """Every rank calls this, since each may hold a part of the tensors."""
        began, seconds = time.monotonic(), self._job.options.snapshot_seconds
        tensors = {
            "counts": torch.tensor([progress.step, schedule.horizon, schedule.steps]),
            "stream": torch.tensor([*progress.position, progress.batch_tokens]),
            "losses": torch.tensor(progress.losses, dtype=torch.float64),
        }
        tensors |= {f"model/{name}": weight for name, weight in self._trained.items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{key}": value for key, value in state.items()}
        gathered = ((name, whole(tensor)) for name, tensor in tensors.items())
        kept = {name: t.detach().cpu() for name, t in gathered if self._job.ranks.leads}
        if self._job.ranks.leads:
            remove_partial_files(self._path)
            with atomic_write(self._path) as draft:
                save_tensors(kept, draft)
        self._last = time.monotonic()
        self._interval = seconds and max(seconds, (self._last - began) / _MAX_SHARE)

    def restore(self) -> tuple[Progress, tuple[int, int] | None]:
        """Return the progress so far, and any saved horizon and steps of the schedule."""
        if not self._path.exists():
            return Progress(), None
        try:
            return self._restore(load_file(self._path))
        except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
            raise GecpError(
                f"{self._path} is damaged. Delete it and resume, and this stage starts again."
            ) from error

    def _restore(self, tensors: dict[str, torch.Tensor]) -> tuple[Progress, tuple[int, int]]:
        step, horizon, steps = tensors.pop("counts").tolist()
        progress = Progress(step, Position(0, step * self._job.ranks.size))
        if "stream" in tensors:  # A snapshot of checkpoint format 1 lacks it.
            visit, batch, progress.batch_tokens = tensors.pop("stream").tolist()
            progress.position = Position(visit, batch)
        progress.losses = tensors.pop("losses", torch.zeros(0)).tolist()
        with torch.no_grad():
            for name, weight in self._trained.items():
                weight.copy_(shard_like(weight, tensors.pop(f"model/{name}")))
        saved = self._optimizer.state_dict()
        weights = [p for group in self._optimizer.param_groups for p in group["params"]]
        for name, value in sorted(tensors.items()):
            _, index, key = name.split("/")
            own = value.clone() if key == "step" else shard_like(weights[int(index)], value.clone())
            saved["state"].setdefault(int(index), {})[key] = own
        self._optimizer.load_state_dict(saved)
        return progress, (horizon, steps)
