"""Multiplies by frozen weights in int8 during training, in the forward and the backward pass.

Each row of the input and each output channel has its own scale. Trained parameters, and their
gradients, stay in floating point.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

_LEVELS = 64  # AVX2 adds two products in 16 bits, which a weight with more levels would overflow.
_ZERO = 128


class Int8Matrix:
    """A constant matrix, packed for oneDNN's integer products."""

    def __init__(self, weight: Tensor) -> None:
        self._weight = weight
        self._steps = weight.abs().amax(1).clamp(min=1e-12) / _LEVELS
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._shift = torch.full(weight.shape[1:], _ZERO + 0.5)  # The half makes a cast round.
        rounded = (weight / self._steps[:, None]).round().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    @cached_property
    def transposed(self) -> "Int8Matrix":
        return Int8Matrix(self._weight.T)

    def __call__(self, rows: Tensor) -> Tensor:
        """Return `rows @ weight.T` in float32."""
        rows = rows.float()
        peaks = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        steps = peaks.clamp_(min=1e-20) / (_ZERO - 1)
        small = torch.addcmul(self._shift, rows, 1 / steps).to(torch.uint8)
        weight = self._packed, self._steps, self._zeros
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            small, 1.0, _ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(steps)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: Int8Matrix) -> Tensor:
        context.matrix = matrix
        return matrix(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.matrix.transposed(gradient), None


class _Int8Forward:
    """Stands in for the `forward` of a linear layer whose weight is frozen."""

    def __init__(self, layer: nn.Linear) -> None:
        self._layer, self._matrix = layer, Int8Matrix(layer.weight)

    def __call__(self, states: Tensor) -> Tensor:
        layer, rows = self._layer, states.reshape(-1, states.shape[-1])
        result: Tensor = _Product.apply(rows, self._matrix)  # type: ignore[no-untyped-call]
        if layer.bias is not None:
            result += layer.bias
        return result.unflatten(0, states.shape[:-1])  # type: ignore[no-any-return]


@contextmanager
def int8_products(network: nn.Module, min_width: int) -> Iterator[None]:
    """Within the block, the frozen linear layers that are at least `min_width` wide use int8.

    An output layer that shares its weight with the embeddings is left alone, because the gradient
    defence moves those.
    """
    tables = {id(m.weight) for m in network.modules() if isinstance(m, nn.Embedding)}
    layers = [
        layer
        for layer in network.modules()
        if type(layer) is nn.Linear
        and not (layer.weight.requires_grad or id(layer.weight) in tables)
        and min(layer.weight.shape) >= min_width
    ]
    for layer in layers:
        vars(layer)["forward"] = _Int8Forward(layer)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]
