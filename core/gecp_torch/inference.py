"""Prepares a torch network for correcting."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from gecp_engine.batching import Batching
from gecp_engine.engines import resolve_engine
from gecp_torch import devices

_SMALL_GPU = 4  # gigabytes, assumed where the memory is shared with the CPU


class Inference:
    """Moves a network to the device, in evaluation mode and in the fastest precision.

    For `auto` on a CPU, it tells the user that the network has no int8 engine and runs in torch.

    Args:
        network: The network, which is changed in place and cannot be trained afterwards.
        engine: The engine that `Model.load` was given. `reference` stays in plain float32.
        name: What to call the network in messages.

    Raises:
        GecpError: The engine is unknown, or needs a graph.

    Example:
        ```python
        inference = Inference(network, engine)
        with inference.running():
            logits = network(sentences)
        ```
    """

    def __init__(self, network: nn.Module, engine: str, name: str | None = None) -> None:
        package = type(network).__module__.partition(".")[0]
        engine = resolve_engine(engine, name or f"the network of {package}")
        self.is_reference = engine == "reference"
        self._device = devices.device().type
        self._half = None if self.is_reference else _half_precision(network)
        network.to(devices.device()).eval().requires_grad_(False)
        # A decoding step has few rows, so casting or packing weights each time would dominate.
        for layer in (module for module in network.modules() if isinstance(module, nn.Linear)):
            if self._half:
                layer.weight = nn.Parameter(layer.weight.to(self._half), requires_grad=False)
            elif not self.is_reference and self._device == "cpu" and _has_onednn():
                _pack(layer)

    def batching(self, on_cpu: int = 512, on_gpu: int = 16_384) -> Batching:
        """Return the batching for this device, given the most subwords in a batch on a CPU and on
        a GPU of 16 GB. A batch that runs out of memory is halved."""
        scale = min((devices.gpu_gigabytes() or _SMALL_GPU) / 16, 4)
        tokens = on_cpu if self._device == "cpu" else int(on_gpu * scale)
        return Batching(None if self.is_reference else tokens, too_large=(torch.OutOfMemoryError,))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run the block without gradients, in the chosen precision."""
        with torch.inference_mode(), torch.autocast(self._device, self._half, bool(self._half)):
            yield


def _half_precision(network: nn.Module) -> torch.dtype | None:
    if devices.has_fast_bf16():
        return torch.bfloat16
    overflows = any("T5" in type(module).__name__ for module in network.modules())
    return torch.float16 if devices.device().type == "cuda" and not overflows else None


def _has_onednn() -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and bool(torch.backends.mkldnn.is_available())


def _pack(layer: nn.Linear) -> None:
    """Reorder a layer's weights once, into the layout in which oneDNN multiplies them."""
    ops, bias = torch.ops.mkldnn, layer.bias
    packed = ops._reorder_linear_weight(layer.weight, 64)
    vars(layer)["forward"] = lambda rows: ops._linear_pointwise(rows, packed, bias, "none", [], "")
