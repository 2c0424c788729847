"""Reads another toolkit's pickle as data. Nothing that it names is imported or run."""

import argparse
import pickle
import re
from pathlib import Path
from typing import Any

import torch

from gecp.system.errors import GecpError

# Training state and settings come in these classes. A stand-in takes each one's place.
_STOOD_IN = re.compile(
    r"(fairseq|omegaconf|numpy|typing|pathlib)\..*|collections\.defaultdict"
    r"|((builtins|__builtin__)\.)?(dict|list|tuple|int|long|float|bool|str|unicode|object)"
)
_MOST_CLASSES = 100
_DAMAGE = RuntimeError, EOFError, LookupError, ValueError, TypeError, AttributeError


class _StandIn:
    state: object = None

    def __init__(self, *arguments: object) -> None:
        self.state = arguments

    def __setstate__(self, state: object) -> None:
        self.state = state


def load_pickle(path: Path) -> Any:
    """Read a file of `torch.save` safely, for an importer.

    Args:
        path: The file.

    Returns:
        Its contents. Inert stand-ins replace the objects of fairseq and OmegaConf.

    Raises:
        GecpError: The file is damaged, or would run code.

    Example:
        ```python
        weights = load_pickle(Path("checkpoint_best.pt"))["model"]
        ```
    """
    if not path.is_file():
        raise GecpError(f"{path} is no file. Give the checkpoint's path.")
    allowed: list[Any] = [argparse.Namespace]
    while True:
        try:
            with torch.serialization.safe_globals(allowed):
                return torch.load(path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            if "not in the zipfile format" in str(error) and _has_legacy_magic(path):
                raise GecpError(
                    f"{path} is in the format from before torch 1.6, which torch "
                    f"{torch.__version__} no longer reads safely. Import it where torch 2.13 is "
                    "installed. The resulting checkpoint loads with any version."
                ) from error
            named = re.search(r"GLOBAL (\S+)", str(error))
            if not named:
                raise _unreadable(path) from error
            if not _STOOD_IN.fullmatch(named[1]) or len(allowed) > _MOST_CLASSES:
                raise GecpError(
                    f"{path} asks to run {named[1]}, which gecp does not do. If you trust the "
                    "file, load it in the toolkit that wrote it, and save only its weights and "
                    "settings."
                ) from None
            name = named[1] if "." in named[1] else f"builtins.{named[1]}"
            allowed.append((type("StandIn", (_StandIn,), {}), name))
        except _DAMAGE as error:
            raise _unreadable(path) from error


def plain_settings(value: Any) -> Any:
    """Turn the Namespace and OmegaConf objects from `load_pickle` into plain dictionaries.

    Args:
        value: The part of a loaded pickle that holds settings.

    Returns:
        The settings as nested dictionaries. Any other value is returned as it is.

    Example:
        >>> plain_settings({"model": argparse.Namespace(layers=6)})
        {'model': {'layers': 6}}
    """
    if isinstance(value, argparse.Namespace):
        value = vars(value)
    if isinstance(value, _StandIn):
        state = value.state if isinstance(value.state, dict) else {}
        return plain_settings(state.get("_content", state.get("_val")))
    if isinstance(value, dict):
        return {key: plain_settings(item) for key, item in value.items()}
    return value


def _has_legacy_magic(path: Path) -> bool:
    with path.open("rb") as file:
        return torch.serialization.MAGIC_NUMBER.to_bytes(10, "little") in file.read(32)


def _unreadable(path: Path) -> GecpError:
    return GecpError(
        f"{path} is no checkpoint of torch that can be read safely. "
        "Check that it is the right file, and that it was copied whole."
    )
