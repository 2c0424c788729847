"""Chooses the device, the precision and the allocator settings that suit this machine."""

import ctypes
import os
import platform
import timeit
from contextlib import AbstractContextManager
from functools import cache

import torch
from torch.nn import functional

from gecp.system.errors import GecpError
from gecp_torch.options import Precision

_MIN_SPEEDUP = 1.3  # bf16 must be this much faster, which also keeps noise out of the choice.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@cache
def device() -> torch.device:
    """Return this rank's GPU if there is one, and otherwise the CPU."""
    if platform.libc_ver()[0] == "glibc":
        # By default each large tensor is mapped afresh, and page faults take much of the time.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
    if os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("1", "true"):
        return torch.device("cpu")
    if torch.cuda.is_available():
        index, count = int(os.environ.get("LOCAL_RANK", "0")), torch.cuda.device_count()
        if index >= count:
            raise GecpError(f"This machine has {count} GPU(s). Start one process for each.")
        torch.cuda.set_device(index)
        return torch.device("cuda", index)
    is_alone = os.environ.get("WORLD_SIZE", "1") == "1"
    return torch.device("mps" if is_alone and torch.backends.mps.is_available() else "cpu")


def autocast(precision: Precision) -> AbstractContextManager[object]:
    enabled = precision == "bf16" or (precision == "auto" and has_fast_bf16())
    return torch.autocast(device().type, torch.bfloat16, enabled)


@cache
def has_fast_bf16() -> bool:
    """Measure whether bf16 pays. Without hardware for it, it is several times slower than
    float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    is_cpu = device().type == "cpu"
    return is_cpu and _MIN_SPEEDUP * _seconds(torch.bfloat16) < _seconds(torch.float32)


def _seconds(kind: torch.dtype) -> float:
    """Time a matrix product like a layer's, and return the fastest of a few runs."""
    rows, weight = torch.ones(128, 512, dtype=kind), torch.ones(512, 512, dtype=kind)
    return min(timeit.repeat(lambda: functional.linear(rows, weight), number=1, repeat=8))
