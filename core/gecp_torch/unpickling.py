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


class _StandIn:
    def __init__(self, *arguments: object) -> None:
        self.state: Any = arguments

    def __setstate__(self, state: object) -> None:
        self.state = state


def load_pickle(path: Path) -> Any:
    if not path.is_file():
        raise GecpError(f"{path} is no file. Give the checkpoint's path.")
    allowed: list[Any] = [argparse.Namespace]
    while True:
        try:
            with torch.serialization.safe_globals(allowed):
                return torch.load(path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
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
        except (
            RuntimeError,
            EOFError,
            LookupError,
            ValueError,
            TypeError,
            AttributeError,
        ) as error:
            raise _unreadable(path) from error


def plain_settings(value: Any) -> Any:
    """Settings as dictionaries and simple values, out of Namespace and OmegaConf."""
    if isinstance(value, argparse.Namespace):
        value = vars(value)
    if isinstance(value, _StandIn):
        state = getattr(value, "state", None)
        is_node = isinstance(state, dict)
        return (
            plain_settings(state.get("_content", state.get("_val"))) if state and is_node else None
        )
    return (
        {key: plain_settings(own) for key, own in value.items()}
        if isinstance(value, dict)
        else value
    )


def _unreadable(path: Path) -> GecpError:
    return GecpError(
        f"{path} is no checkpoint of torch that can be read safely. "
        "Check that it is the right file, and that it was copied whole."
    )
