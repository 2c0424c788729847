"""Saves the state of a stage, from which training goes on as if it had never stopped.

Batches and random draws derive from the step number, so the weights, the optimizer's state and a
few counts are enough.
"""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torch.optim import Optimizer

from gecp.system.atomic import atomic_write, remove_partial_files
from gecp.system.errors import GecpError
from gecp_torch.schedule import Schedule
from gecp_torch.weights import save_tensors


class Snapshots:
    def __init__(
        self, folder: Path, model: nn.Module, optimizer: Optimizer, schedule: Schedule
    ) -> None:
        self._path = folder / "snapshot.safetensors"
        self._trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self._optimizer = optimizer
        self._schedule = schedule
        self.losses: list[float] = []
        """The loss of each step so far."""

    def save(self, step: int) -> None:
        tensors = {"counts": torch.tensor([step, self._schedule.horizon, self._schedule.steps])}
        tensors["losses"] = torch.tensor(self.losses, dtype=torch.float64)
        tensors |= {f"model/{name}": weight for name, weight in self._trained.items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{key}": value for key, value in state.items()}
        remove_partial_files(self._path)
        with atomic_write(self._path) as draft:
            save_tensors(tensors, draft)

    def restore(self) -> int:
        """Return the number of steps that are already done."""
        if not self._path.exists():
            return 0
        try:
            return self._restore(load_file(self._path))
        except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
            raise GecpError(
                f"{self._path} is damaged. Delete it and resume, and this stage starts again."
            ) from error

    def _restore(self, tensors: dict[str, torch.Tensor]) -> int:
        step, self._schedule.horizon, self._schedule.steps = tensors.pop("counts").tolist()
        self.losses = tensors.pop("losses", torch.zeros(0)).tolist()
        for name, weight in self._trained.items():
            weight.data.copy_(tensors.pop(f"model/{name}"))
        saved = self._optimizer.state_dict()
        for name, value in tensors.items():
            _, index, key = name.split("/")
            saved["state"].setdefault(int(index), {})[key] = value.clone()
        self._optimizer.load_state_dict(saved)
        return int(step)
