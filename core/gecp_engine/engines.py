"""Chooses the engine that runs a network."""

import json
import shutil
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast, get_args

from gecp.system.console import log
from gecp.system.errors import GecpError, unknown_name_error

Engine = Literal["int8", "float32", "torch", "reference"]
"""The engines. `int8` and `float32` run graphs in ONNX Runtime, and the other two run torch."""

EXPORTED = "int8"
"""The name of the folder of graphs that replaces the weights in an export."""
T5_KINDS = "t5", "mt5"
_ENCODERS = ("bert", "roberta", "xlm-roberta", "camembert")


def choose_engine(name: str, folder: Path) -> Engine:
    """Choose the engine for a network that has graphs for the backbones that gecp knows.

    Args:
        name: The engine that the user asked for, or `auto`.
        folder: The folder of the network's files.

    Returns:
        The engine. For `auto`, it is `torch` on a GPU or for an unknown backbone, and else `int8`.

    Raises:
        GecpError: The engine is unknown, or cannot run this network.

    Example:
        ```python
        if is_graph(choose_engine("auto", checkpoint.path)):
            print("This network runs without torch.")
        ```
    """
    if not (folder / EXPORTED).is_dir():
        return resolve_engine(name, _obstacle(read_config(folder)))
    if name != "auto" and resolve_engine(name, None) != "int8":
        raise GecpError(
            f"An export has only the int8 engine. For {name}, use the checkpoint it came from."
        )
    return "int8"


def resolve_engine(name: str, obstacle: str | None) -> Engine:
    """Turn a name into an engine. `obstacle` describes a network that has no graph."""
    if name not in (known := ("auto", *get_args(Engine))):
        raise unknown_name_error("engine", name, known)
    if name == "auto":
        if _has_gpu():
            return "torch"
        if obstacle:
            announce_torch(obstacle)
        return "torch" if obstacle else "int8"
    if obstacle and is_graph(name):
        raise GecpError(
            f"The {name} engine, which exports need too, cannot run {obstacle}. Use the checkpoint "
            "with --engine torch, or train a built-in model on BERT, RoBERTa, BART or T5."
        )
    return cast(Engine, name)


@cache  # A run loads many checkpoints of one network, and one notice is enough.
def announce_torch(obstacle: str) -> None:
    log.info(f"There is no int8 engine for {obstacle}, so it runs in torch.")


def is_graph(engine: str) -> bool:
    """Tell whether an engine runs ONNX graphs rather than torch.

    Args:
        engine: The engine's name, as `choose_engine` returns it.

    Returns:
        True for `int8` and `float32`.

    Example:
        >>> is_graph("int8"), is_graph("torch")
        (True, False)
    """
    return engine in ("int8", "float32")


def slowdown(config: dict[str, Any]) -> float:
    """Estimate how many times longer the `auto` engine takes than int8.

    Args:
        config: The backbone's `config.json`.

    Returns:
        1 for a backbone that has a graph, and more for one that must run in torch.

    Example:
        ```python
        scoring_passes = 1.1 * slowdown(read_config(folder))
        ```
    """
    return 2.5 if _obstacle(config) else 1.0


def read_config(folder: Path) -> dict[str, Any]:
    """Read a backbone's `config.json`.

    Args:
        folder: The folder of the network's files.

    Returns:
        The configuration, or `{}` if the network has no backbone.

    Example:
        ```python
        width = read_config(checkpoint.path)["hidden_size"]
        ```
    """
    file = folder / "config.json"
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def encoder_positions(config: dict[str, Any]) -> int:
    """Find the length of the longest input to an encoder.

    Args:
        config: The backbone's `config.json`.

    Returns:
        The number of positions, at most 512, less the two that RoBERTa counts but never uses.

    Example:
        >>> encoder_positions({"max_position_embeddings": 514})
        510
    """
    return int(min(config.get("max_position_embeddings", 512), 512)) - 2


def text_limit(config: dict[str, Any]) -> int:
    """Return the most subwords of text that an encoder reads, between its two special tokens.

    Args:
        config: The backbone's `config.json`.

    Returns:
        The number of subwords.

    Example:
        >>> text_limit({"max_position_embeddings": 514})
        508
    """
    return encoder_positions(config) - 2


def _obstacle(config: dict[str, Any]) -> str | None:
    """Describe what keeps a backbone from having a graph, or return None if it has one."""
    if not config:
        return None
    kind = config["model_type"]
    if kind in T5_KINDS:
        layers = config["feed_forward_proj"]
        return None if layers in ("relu", "gated-gelu") else f"a T5 with {layers} layers"
    activation = config.get("hidden_act" if kind in _ENCODERS else "activation_function")
    if kind not in (*_ENCODERS, "bart", "fairseq"):
        return f"a {kind} network"
    if activation != "gelu" and (activation != "relu" or kind in _ENCODERS):
        return f"a network with the activation {activation}"
    if config.get("position_embedding_type", "absolute") != "absolute":
        return "a network with relative positions"
    if kind == "bart" and not config.get("tie_word_embeddings", True):
        return "a BART with untied embeddings"
    return None


def _has_gpu() -> bool:
    # Importing torch takes longer than a short correction, so look for a driver first.
    if not (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return False
    try:
        import torch
    except ImportError:
        return False
    return torch.cuda.is_available()
