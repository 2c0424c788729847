"""Chooses the device, the precision and the allocator settings that suit this machine."""

import ctypes
import os
import platform
import timeit
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from gecp.system.errors import GecpError
from gecp_torch.int8 import Int8Matrix, int8_products
from gecp_torch.options import Precision

CPU_BATCH_TOKENS = 450
_TOKENS_PER_GIGABYTE, _MAX_BATCH_TOKENS, _MIN_EPOCH_STEPS = 200, 16_384, 200
_MIN_SPEEDUP = 1.3  # A lower precision must be this much faster, which keeps noise out of it.
_TRIALS, _TRIAL_SECONDS = 4, 0.1  # A shorter trial is at the mercy of one busy moment.
_MIN_INT8_WIDTH = 256  # In a narrower layer, the rounding takes longer than int8 saves.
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
        # cuDNN's attention makes a new plan for each shape, and nearly every batch has a new one.
        torch.backends.cuda.enable_cudnn_sdp(False)
        return torch.device("cuda", index)
    is_alone = os.environ.get("WORLD_SIZE", "1") == "1"
    return torch.device("mps" if is_alone and torch.backends.mps.is_available() else "cpu")


def is_asynchronous() -> bool:
    """Tell whether the device works behind the program, so that reading a value stalls it."""
    return device().type != "cpu"


def gpu_gigabytes() -> float:
    """Return the memory of this rank's CUDA GPU, or 0 for another device."""
    is_cuda = device().type == "cuda"
    return torch.cuda.get_device_properties(device()).total_memory / 1e9 if is_cuda else 0.0


def batch_tokens(corpus_tokens: int) -> int:
    """Choose a training batch that fills the device, unless an epoch would have too few steps."""
    fitting = min(int(gpu_gigabytes() * _TOKENS_PER_GIGABYTE), _MAX_BATCH_TOKENS)
    return max(min(fitting, corpus_tokens // _MIN_EPOCH_STEPS), CPU_BATCH_TOKENS)


def forked_rng() -> AbstractContextManager[None]:
    """By default, torch would start a context on every GPU of the machine, on every rank."""
    own: AbstractContextManager[None] = torch.random.fork_rng(
        [device()] if device().type == "cuda" else []
    )
    return own


def autocast(precision: Precision) -> AbstractContextManager[object]:
    """Return a block for a training step's forward pass, in bf16 if `precision` asks for it."""
    return torch.autocast(device().type, torch.bfloat16, _is_bf16(precision))


def attention(precision: Precision) -> AbstractContextManager[object]:
    """On a CPU, the fused attention's backward pass in bf16 takes a fifth of a whole step."""
    is_plain = _is_bf16(precision) and device().type == "cpu"
    return sdpa_kernel(SDPBackend.MATH) if is_plain else nullcontext()


def _is_bf16(precision: Precision) -> bool:
    return precision == "bf16" or (precision == "auto" and has_fast_bf16())


def frozen_precision(network: nn.Module, precision: Precision) -> AbstractContextManager[object]:
    """Return a block in which the network's frozen layers use int8, if `precision` asks for it."""
    if precision == "int8":
        if _int8_seconds() is None:
            raise GecpError("Training in int8 needs an x86 CPU as the device. Use precision=auto.")
        return int8_products(network, min_width=1)
    if precision == "auto" and has_fast_int8():
        return int8_products(network, _MIN_INT8_WIDTH)
    return nullcontext()


@cache
def has_fast_int8() -> bool:
    """Measure whether int8, with its rounding, beats the faster of bf16 and float32."""
    if (seconds := _int8_seconds()) is None:
        return False
    return _MIN_SPEEDUP * seconds < _seconds(torch.bfloat16 if has_fast_bf16() else torch.float32)


@cache
def has_fast_bf16() -> bool:
    """Measure whether bf16 pays. Without hardware for it, it is several times slower than
    float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    is_cpu = device().type == "cpu"
    return is_cpu and _MIN_SPEEDUP * _seconds(torch.bfloat16) < _seconds(torch.float32)


def _seconds(kind: torch.dtype) -> float:
    weight = torch.ones(1536, 768, dtype=kind)
    return _time_product(lambda rows: functional.linear(rows, weight), kind)


def _int8_seconds() -> float | None:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    if device().type != "cpu" or not (is_x86 and torch.backends.mkldnn.is_available()):
        return None
    return _time_product(Int8Matrix(torch.ones(1536, 768)), torch.float32)


def _time_product(multiply: Callable[[torch.Tensor], object], kind: torch.dtype) -> float:
    """Time a matrix product like a layer's, and return the fastest of a few runs."""
    rows = torch.ones(256, 768, dtype=kind)
    times: list[float] = []
    while len(times) < _TRIALS or sum(times) < _TRIAL_SECONDS:
        times.append(timeit.timeit(lambda: multiply(rows), number=1))
    return min(times)
