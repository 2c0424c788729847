"""Saves and loads tensors as safetensors, never through pickle."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gecp_engine.errors import mismatch_error, unreadable_error
from gecp_engine.weight_files import FROZEN_WEIGHTS, WEIGHTS, weight_files


def save_tensors(tensors: Mapping[str, Tensor], path: Path) -> None:
    """Write tensors as a safetensors file.

    Args:
        tensors: The tensors by name, such as a module's `state_dict()`.
        path: The file to write.

    Example:
        ```python
        save_tensors(network.state_dict(), folder / "model.safetensors")
        ```
    """
    try:
        save_file({name: t.detach().cpu().contiguous() for name, t in tensors.items()}, path)
    except SafetensorError as error:  # It reports a full disk as an error of its own.
        raise OSError(str(error)) from error
    path.chmod(path.parent.stat().st_mode & 0o666)


def load_strictly(module: nn.Module, path: Path) -> None:
    """Load a module's weights. The file must hold every tensor in its shape, and no other.

    Args:
        module: The module to fill.
        path: A file that `save_tensors` has written.

    Raises:
        GecpError: The file cannot be read, or does not fit the module.

    Example:
        ```python
        load_strictly(network, folder / "model.safetensors")
        ```
    """
    _load(module, _read(path), path)


def save_network(network: nn.Module, folder: Path) -> None:
    """Write the frozen parameters apart from the rest, so that checkpoints can share that file."""
    tensors = network.state_dict()
    names = [name for name, weight in network.named_parameters() if not weight.requires_grad]
    if names:
        save_tensors({name: tensors.pop(name) for name in names}, folder / FROZEN_WEIGHTS)
    save_tensors(tensors, folder / WEIGHTS)


def load_network(network: nn.Module, folder: Path) -> None:
    """Load what `save_network` has written. A layer's low-rank adapter is added to its weight."""
    tensors = {name: t for file in weight_files(folder) for name, t in _read(file).items()}
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear) and f"{name}.down" in tensors:
            tensors[f"{name}.weight"] += tensors.pop(f"{name}.up") @ tensors.pop(f"{name}.down")
    _load(network, tensors, folder / WEIGHTS)


def _read(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except (SafetensorError, OSError) as error:
        raise unreadable_error(path, error) from error


def _load(module: nn.Module, tensors: Mapping[str, Tensor], path: Path) -> None:
    if problem := find_mismatch(module, tensors):
        raise mismatch_error(path, problem)
    module.load_state_dict(tensors)


def find_mismatch(module: nn.Module, tensors: Mapping[str, Tensor]) -> str | None:
    """Check whether tensors fit a module, by their names and shapes.

    Args:
        module: The module that is to load the tensors.
        tensors: The tensors by name.

    Returns:
        A description of the first mismatch, or None if they fit.

    Example:
        >>> find_mismatch(nn.Linear(2, 3), nn.Linear(2, 3, bias=False).state_dict())
        'bias is missing'
    """
    expected = {name: list(tensor.shape) for name, tensor in module.state_dict().items()}
    found = {name: list(tensor.shape) for name, tensor in tensors.items()}
    for name in sorted(expected.keys() | found.keys()):
        if name not in found or name not in expected:
            return f"{name} is {'unexpected' if name in found else 'missing'}"
        if expected[name] != found[name]:
            return f"{name} has the shape {found[name]}, not {expected[name]}"
    return None
