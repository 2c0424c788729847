"""Reads a checkpoint's tensors strictly, without torch."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from gecp_engine.errors import mismatch_error, unreadable_error
from gecp_engine.sessions import Array


class Weights:
    """The tensors of a checkpoint, by name.

    Args:
        folder: The folder that holds `model.safetensors`.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "model.safetensors"
        try:
            self._file = safe_open(self._path, "numpy")
        except (SafetensorError, OSError) as error:
            raise unreadable_error(self._path, error) from error
        self._names = set(self._file.keys())
        self._unread = set(self._names)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __call__(self, name: str, length: int | None = None) -> Array:
        """Return a tensor. If `length` is given, the first axis must have that length."""
        if name not in self._names:
            raise mismatch_error(self._path, f"{name} is missing")
        self._unread.discard(name)
        tensor: Array = self._file.get_tensor(name)
        if length is not None and len(tensor) != length:
            raise mismatch_error(
                self._path, f"{name} has the shape {list(tensor.shape)}, not [{length}]"
            )
        return tensor

    def close(self) -> None:
        """Check that every tensor was used. An unused one belongs to some other network."""
        if self._unread:
            raise mismatch_error(self._path, f"{min(self._unread)} is unexpected")
