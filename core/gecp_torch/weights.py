"""Saves and loads tensors as safetensors, never through pickle."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gecp.system.errors import GecpError


def save_tensors(tensors: Mapping[str, Tensor], path: Path) -> None:
    try:
        save_file({name: t.detach().cpu().contiguous() for name, t in tensors.items()}, path)
    except SafetensorError as error:  # it reports a full disk as its own error
        raise OSError(str(error)) from error
    path.chmod(path.parent.stat().st_mode & 0o666)


def load_strictly(module: nn.Module, path: Path) -> None:
    """Every tensor must be there, in its shape, and no other."""
    try:
        tensors = load_file(path)
    except (SafetensorError, OSError) as error:
        raise GecpError(f"{path} cannot be read ({error}). Restore it or train again.") from error
    if problem := find_mismatch(module, tensors):
        raise GecpError(
            f"{path} does not fit the files beside it: {problem}. "
            "Restore the checkpoint or train again."
        )
    module.load_state_dict(tensors)


def find_mismatch(module: nn.Module, tensors: Mapping[str, Tensor]) -> str | None:
    expected = {name: list(tensor.shape) for name, tensor in module.state_dict().items()}
    found = {name: list(tensor.shape) for name, tensor in tensors.items()}
    for name in sorted(expected.keys() | found.keys()):
        if name not in found or name not in expected:
            return f"{name} is {'unexpected' if name in found else 'missing'}"
        if expected[name] != found[name]:
            return f"{name} has the shape {found[name]}, not {expected[name]}"
    return None
