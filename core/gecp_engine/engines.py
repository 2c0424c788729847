"""Which engine runs a network."""

import json
import shutil
from pathlib import Path
from typing import Any, Literal, cast, get_args

from gecp.system.console import log
from gecp.system.errors import GecpError, unknown_name_error

Engine = Literal["int8", "float32", "torch", "reference"]
"""The first two are graphs for ONNX Runtime."""

EXPORTED = "int8"
"""The folder of graphs that stands in for the weights in an export."""
_ENCODERS = ("bert", "roberta", "xlm-roberta", "camembert")


def choose_engine(name: str, folder: Path, obstacle: str | None = None) -> Engine:
    """The engine for the network in `folder`. `obstacle` names one that never has a graph."""
    if name not in (known := ("auto", *get_args(Engine))):
        raise unknown_name_error("engine", name, known)
    if (folder / EXPORTED).is_dir():
        if name not in ("auto", "int8"):
            raise GecpError(
                f"An export has only the int8 engine. For {name}, use the checkpoint it came from."
            )
        return "int8"
    obstacle = obstacle or _obstacle(read_config(folder))
    if name == "auto":
        if _has_gpu():
            return "torch"
        if obstacle:
            log.info(f"There is no int8 engine for {obstacle}, so it runs in torch.")
        return "torch" if obstacle else "int8"
    if obstacle and is_graph(cast(Engine, name)):
        raise GecpError(
            f"The {name} engine, which exports need too, cannot run {obstacle}. Use the checkpoint "
            "with --engine torch, or train on a BERT, RoBERTa or BART backbone."
        )
    return cast(Engine, name)


def is_graph(engine: Engine) -> bool:
    return engine in ("int8", "float32")


def slowdown(config: dict[str, Any]) -> float:
    """Roughly how much longer `auto` takes with this backbone than in int8."""
    return 2.5 if _obstacle(config) else 1.0


def read_config(folder: Path) -> dict[str, Any]:
    """What transformers wrote of the backbone, if the network has one."""
    file = folder / "config.json"
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def encoder_positions(config: dict[str, Any]) -> int:
    """The longest input. RoBERTa counts two positions that it never uses."""
    return int(min(config.get("max_position_embeddings", 512), 512)) - 2


def _obstacle(config: dict[str, Any]) -> str | None:
    """What keeps the backbone that `config` describes from having a graph."""
    if not config:
        return None
    kind = config["model_type"]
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
