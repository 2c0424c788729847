"""The device, the precision and the allocator settings that suit this machine."""

import ctypes
import os
import platform
from contextlib import AbstractContextManager
from functools import cache
from typing import Literal

import torch
from accelerate import Accelerator
from torch import nn

from gecp.errors import GecpError, unknown

Precision = Literal["auto", "bf16", "float32"]

ENGINES: dict[str, Precision] = {"auto": "auto", "reference": "float32"}
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@cache
def accelerator() -> Accelerator:
    """CUDA or MPS where there is one, and otherwise the CPU."""
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise GecpError(
            "gecp trains in one process. Start it without torchrun or accelerate launch."
        )
    if platform.libc_ver()[0] == "glibc":
        # By default each large tensor is mapped afresh, and page faults take much of the time.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
    return Accelerator()


def device() -> torch.device:
    return torch.device(accelerator().device)


def engine_precision(engine: str) -> Precision:
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    return ENGINES[engine]


def pass_tokens() -> int:
    """How many subwords an encoder reads at once, outside training."""
    return 512 if device().type == "cpu" else 16_384


def autocast(precision: Precision) -> AbstractContextManager[object]:
    return torch.autocast(device().type, torch.bfloat16, enabled=_uses_bf16(precision))


def ready(network: nn.Module, precision: Precision) -> None:
    """Prepare for inference. A decoding step has few rows, so preparing weights would fill it."""
    network.to(device()).eval().requires_grad_(False)
    is_x86 = device().type == "cpu" and platform.machine().lower() in ("x86_64", "amd64")
    for layer in (module for module in network.modules() if isinstance(module, nn.Linear)):
        if _uses_bf16(precision):
            layer.weight = nn.Parameter(layer.weight.to(torch.bfloat16), requires_grad=False)
        elif precision == "auto" and is_x86 and torch.backends.mkldnn.is_available():
            _pack(layer)


def _pack(layer: nn.Linear) -> None:
    """Lay the weights out once, as oneDNN multiplies them."""
    ops, bias = torch.ops.mkldnn, layer.bias
    packed = ops._reorder_linear_weight(layer.weight, 64)
    vars(layer)["forward"] = lambda rows: ops._linear_pointwise(rows, packed, bias, "none", [], "")


def _uses_bf16(precision: Precision) -> bool:
    return precision == "bf16" or (precision == "auto" and _has_fast_bf16())


@cache
def _has_fast_bf16() -> bool:
    """Without hardware for it, bf16 is several times slower than float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device().type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
