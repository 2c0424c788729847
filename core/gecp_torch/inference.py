"""A network made ready to correct with, in torch."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from gecp_engine.batching import Batching
from gecp_engine.engines import Engine
from gecp_torch import devices


class Inference:
    def __init__(self, network: nn.Module, engine: Engine) -> None:
        self.is_reference = engine == "reference"
        self._device = devices.device().type
        self._half = None if self.is_reference else _half_precision()
        network.to(devices.device()).eval().requires_grad_(False)
        # A decoding step has few rows, so casting or laying out weights each time would fill it.
        for layer in (module for module in network.modules() if isinstance(module, nn.Linear)):
            if self._half:
                layer.weight = nn.Parameter(layer.weight.to(self._half), requires_grad=False)
            elif not self.is_reference and self._device == "cpu" and _has_onednn():
                _pack(layer)

    def batching(self, on_cpu: int = 512, on_gpu: int = 16_384) -> Batching:
        """With so many subwords in a batch."""
        return Batching(None if self.is_reference else on_cpu if self._device == "cpu" else on_gpu)

    @contextmanager
    def running(self) -> Iterator[None]:
        with torch.inference_mode(), torch.autocast(self._device, self._half, bool(self._half)):
            yield


def _half_precision() -> torch.dtype | None:
    if devices.has_fast_bf16():
        return torch.bfloat16
    return torch.float16 if devices.device().type == "cuda" else None


def _has_onednn() -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and bool(torch.backends.mkldnn.is_available())


def _pack(layer: nn.Linear) -> None:
    """Lay the weights out once, as oneDNN multiplies them."""
    ops, bias = torch.ops.mkldnn, layer.bias
    packed = ops._reorder_linear_weight(layer.weight, 64)
    vars(layer)["forward"] = lambda rows: ops._linear_pointwise(rows, packed, bias, "none", [], "")
