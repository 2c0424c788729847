"""A checkpoint's tensors, read strictly."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from gecp.system.errors import GecpError
from gecp_engine.sessions import Array


class Weights:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "model.safetensors"
        try:
            self._file = safe_open(self._path, "numpy")
        except (SafetensorError, OSError) as error:
            problem = f"{self._path} cannot be read ({error}). Restore it or train again."
            raise GecpError(problem) from error
        self._names = set(self._file.keys())
        self._unread = set(self._names)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __call__(self, name: str, length: int | None = None) -> Array:
        """A tensor, whose first axis must have `length` if that is given."""
        if name not in self._names:
            raise self._misfit(f"{name} is missing")
        self._unread.discard(name)
        tensor: Array = self._file.get_tensor(name)
        if length is not None and len(tensor) != length:
            raise self._misfit(f"{name} has the shape {list(tensor.shape)}, not [{length}]")
        return tensor

    def close(self) -> None:
        """A tensor that no graph took belongs to a network other than the one that was built."""
        if self._unread:
            raise self._misfit(f"{min(self._unread)} is unexpected")

    def _misfit(self, problem: str) -> GecpError:
        return GecpError(
            f"{self._path} does not fit the files beside it: {problem}. "
            "Restore the checkpoint or train again."
        )
