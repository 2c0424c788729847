"""Reads a checkpoint's tensors strictly, without torch."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from gecp_engine.errors import mismatch_error, unreadable_error
from gecp_engine.sessions import Array
from gecp_engine.weight_files import WEIGHTS, weight_files


class Weights:
    """The tensors of a checkpoint, by name. A layer's weight includes its low-rank adapter.

    Args:
        folder: The folder that holds `model.safetensors`.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / WEIGHTS
        self._files: dict[str, Any] = {}
        for path in weight_files(folder):
            try:
                file = safe_open(path, "numpy")
            except (SafetensorError, OSError) as error:
                raise unreadable_error(path, error) from error
            self._files |= dict.fromkeys(file.keys(), file)
        self._unread = set(self._files)

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __call__(self, name: str, length: int | None = None) -> Array:
        """Return a tensor. If `length` is given, the first axis must have that length."""
        if name not in self._files:
            raise mismatch_error(self._path, f"{name} is missing")
        self._unread.discard(name)
        tensor: Array = self._files[name].get_tensor(name)
        if name.endswith(".weight") and f"{(layer := name.removesuffix('.weight'))}.down" in self:
            tensor = tensor + self(f"{layer}.up", len(tensor)) @ self(f"{layer}.down")
        if length is not None and len(tensor) != length:
            raise mismatch_error(
                self._path, f"{name} has the shape {list(tensor.shape)}, not [{length}]"
            )
        return tensor

    def close(self) -> None:
        """Check that every tensor was used. An unused one belongs to some other network."""
        if self._unread:
            raise mismatch_error(self._path, f"{min(self._unread)} is unexpected")
