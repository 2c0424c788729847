"""The layers of a Transformer, in float32 or int8. States are packed, one row to a subword."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from gecp_engine.graphs.nodes import Nodes
from gecp_engine.graphs.weights import Weights
from gecp_engine.sessions import Array

# A weight's levels on each side of zero. AVX2 adds two products in 16 bits, which more would
# overflow. After a GELU there is room for more, since two neighbours are hardly ever both large.
_LEVELS, _GELU_LEVELS = 64, 116
_GELU_MIN, _GELU_ZERO = 0.17, 24  # how far below zero a GELU goes, and the levels for that
_OUTLIERS = 8
_MAX_EXPANSION = 4  # A wider layer is a head, whose rounding matters little.
_MIN_INT8_OUTPUTS = 32  # A layer with at most this many outputs gains nothing from int8.


class Norm(NamedTuple):
    x: str
    scale: Array
    shift: Array
    epsilon: float


class Graph(Nodes):
    """An ONNX graph under construction. Each value is known by its name.

    Args:
        file: The `.onnx` file that `save` writes.
        weights: The checkpoint's tensors, which layers take by name.
        int8: Whether matrix products are quantised.

    Example:
        ```python
        graph = Graph(out / "detector.onnx", Weights(folder), int8=True)
        states = bert_graph(graph, read_config(folder), "encoder")
        graph.save(logits=graph.linear(states, "head"))
        ```
    """

    def __init__(self, file: Path, weights: Weights, int8: bool) -> None:
        super().__init__(file)
        self.weights, self._int8 = weights, int8
        self._gelus: set[str] = set()
        self._norms: dict[str, Norm] = {}

    def lookup(self, table: Array, indices: str) -> str:
        """Look up rows of an embedding table."""
        rows = self.op("Gather", table.astype(np.float16) if self._int8 else table, indices)
        return self.op("Cast", rows, to=TensorProto.FLOAT)

    def affine(self, x: str, weight: Array, bias: Array, gelu: bool = False) -> str:
        """Compute `x @ weight.T + bias`, and then a GELU if one is asked for."""
        if not self._int8 or len(weight) <= _MIN_INT8_OUTPUTS:
            product = self.op("MatMul", x, weight.T)
        elif x in self._norms and len(weight) <= _MAX_EXPANSION * weight.shape[1]:
            product = self._product_beside_outliers(x, weight)
        else:
            product = self._product_in_int8(x, weight)
        result = self.op("BiasGelu" if gelu else "Add", product, bias)
        if gelu:
            self._gelus.add(result)
        return result

    def linear(self, x: str, *layers: str, gelu: bool = False) -> str:
        """Apply the named linear layers to `x`, and concatenate their outputs."""
        weight = np.concatenate([self.weights(f"{layer}.weight") for layer in layers])
        bias = np.concatenate([self.weights(f"{layer}.bias") for layer in layers])
        return self.affine(x, weight, bias, gelu)

    def norm(self, x: str, layer: str, epsilon: float = 1e-5) -> str:
        """Apply the named layer normalisation."""
        parts = Norm(x, self.weights(f"{layer}.weight"), self.weights(f"{layer}.bias"), epsilon)
        result = self.op("LayerNormalization", x, parts.scale, parts.shift, epsilon=epsilon)
        self._norms[result] = parts
        return result

    def rms_norm(self, x: str, layer: str, epsilon: float) -> str:
        """Apply the named normalisation, which neither centres nor shifts."""
        scale = self.weights(f"{layer}.weight")
        return self.op("SimplifiedLayerNormalization", x, scale, epsilon=epsilon, axis=-1)

    def residual(self, x: str, update: str, linear: str, norm: str, epsilon: float = 1e-5) -> str:
        """Compute `norm(x + linear(update))`."""
        return self.norm(self.op("Add", x, self.linear(update, linear)), norm, epsilon)

    def log_sum_exp(self, x: str) -> str:
        """Compute each row's log-sum-exp through a softmax, which is many times faster than
        ONNX's own operator."""
        peak, share = (self.op("ReduceMax", each, axes=[1]) for each in (x, self.op("Softmax", x)))
        return self.op("Sub", peak, self.op("Log", share))

    def heads(self, x: str, count: int, width: int, parts: int) -> list[str]:
        """Split `x`, which holds `parts` projections side by side, into one tensor for each
        projection, indexed by row, head and position."""
        flat = self.op("Reshape", x, [-1, width // count])
        first = self.op("Mul", self.indices("spread"), parts * count)
        offsets = np.arange(parts * count).reshape(parts, count, 1)
        return [self.op("Gather", flat, self.op("Add", first, offset)) for offset in offsets]

    def attend(self, query: str, keys: Sequence[str], bias: str, count: int, width: int) -> str:
        """Attend to `keys`, which holds the keys and the values, and return packed states."""
        size = width // count
        scores = self.op("FusedMatMul", query, keys[0], transB=1, alpha=size**-0.5)
        mixed = self.op("MatMul", self._softmax(self.op("Add", scores, bias)), keys[1])
        head = self.op("Add", self.op("Mul", self.indices("row"), count), np.arange(count))
        start = self.op("Mul", head, self.op("Shape", self.indices("spread"), start=2))
        wanted = self.op("Add", start, self.indices("column"))
        flat = self.op("Reshape", mixed, [-1, size])
        return self.op("Reshape", self.op("Gather", flat, wanted), [-1, width])

    def attend_with_past(
        self, projected: str, layer: int, count: int, width: int, bias: str | None = None
    ) -> str:
        """Apply self-attention with a cache, which comes in as `past_*` and goes out as
        `next_*`."""
        query, *new = self.heads(projected, count, width, 3)
        keys = []
        for part, added in zip("kv", new, strict=True):
            keys.append(self.op("Concat", self.input(f"past_{layer}_{part}"), added, axis=2))
            self._outputs[f"next_{layer}_{part}"] = keys[-1]
        return self.attend(query, keys, bias or self.input("bias"), count, width)

    def _softmax(self, scores: str) -> str:
        """Sum in float64. In float32, the last bit of the sum depends on a row's padding, and so on
        its batch, and the next rounding to int8 could make a whole level of that bit."""
        if not self._int8:
            return self.op("Softmax", scores)
        shares = self.op("Exp", self.op("Sub", scores, self.op("ReduceMax", scores, axes=[-1])))
        total = self.op("ReduceSum", self.op("Cast", shares, to=TensorProto.DOUBLE), [-1])
        return self.op("Div", shares, self.op("Cast", total, to=TensorProto.FLOAT))

    def _product_beside_outliers(self, x: str, weight: Array) -> str:
        """Multiply a norm's output in int8, but its few largest channels in float32, since those
        would use up most of the levels. They have the norm's largest scales and shifts."""
        norm = self._norms[x]
        outliers = np.argsort(np.abs(norm.scale) + np.abs(norm.shift))[-_OUTLIERS:]
        kept = np.isin(np.arange(len(norm.scale)), outliers, invert=True)
        parts = norm.x, norm.scale * kept, norm.shift * kept
        rest = self.op("LayerNormalization", *parts, epsilon=norm.epsilon)
        product = self._product_in_int8(rest, weight * kept)
        return self.op(
            "Gemm", self.op("Gather", x, outliers, axis=1), weight[:, outliers].T, product
        )

    def _product_in_int8(self, x: str, weight: Array) -> str:
        """Multiply in int8. Each row of `x` has its own scale, so no sentence depends on its
        batch."""
        if x in self._gelus:  # hardly ever negative, so most levels go to the other side
            levels, zero, unit = _GELU_LEVELS, np.uint8(_GELU_ZERO), 1 / (255 - _GELU_ZERO)
            peak = self.op("Max", self.op("ReduceMax", x, axes=[1]), _GELU_MIN / unit / _GELU_ZERO)
        else:
            levels, zero, unit = _LEVELS, np.uint8(128), 1 / 127
            peak = self.op("ReduceMax", self.op("Abs", x), axes=[1])
        steps = np.maximum(np.abs(weight).max(1), 1e-12) / levels
        rounded = np.rint(weight / steps[:, None]).astype(np.int8)
        small = self.op("QuantizeLinear", self.op("Div", x, peak), unit, zero)
        product = self.op("MatMulIntegerToFloat", small, rounded.T, unit, steps, zero)
        return self.op("Mul", product, peak)
