"""Writes an ONNX graph. A value is its name, and states are packed: one row for each subword."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from gecp_engine.graphs.weights import Weights
from gecp_engine.sessions import Array

_FUSED = {"BiasGelu", "FusedMatMul", "MatMulIntegerToFloat"}  # ONNX Runtime's own operators
_SMALL = 1024  # bytes of a constant that stays in the graph's own file
_PAGE = 1 << 16  # The others start at a page, so that they can be mapped.
_LEVELS = 64  # on each side of zero, for a weight. With more, AVX2 sums would overflow.
_GELU_MIN, _GELU_ZERO = 0.17, 24  # how far below zero a GELU goes, and the levels for that
_NARROW = 32  # A layer with so few outputs gains nothing from int8.


class Graph:
    def __init__(self, file: Path, weights: Weights, int8: bool) -> None:
        self.weights = weights
        self._file, self._int8 = file, int8
        self._data = file.with_suffix(".bin")
        self._nodes: dict[object, Any] = {}
        self._constants: dict[object, Any] = {}
        self._inputs: dict[str, Any] = {}
        self._outputs: dict[str, str] = {}
        self._gelus: set[str] = set()

    def input(self, name: str, kind: type = np.float32) -> str:
        code = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs[name] = helper.make_tensor_value_info(name, code, None)
        return name

    def indices(self, name: str) -> str:
        return self.input(name, np.int64)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs are values or constants. The same operation is added only once."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        key = kind, tuple(names), repr(attributes)
        if key not in self._nodes:
            domain = "com.microsoft" if kind in _FUSED else ""
            output = [f"v{len(self._nodes)}"]
            self._nodes[key] = helper.make_node(kind, names, output, domain=domain, **attributes)
        return str(self._nodes[key].output[0])

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        name = f"c{len(self._constants)}"
        if array.nbytes <= _SMALL:
            key = array.dtype.str, array.shape, array.tobytes()
            return str(self._constants.setdefault(key, numpy_helper.from_array(array, name)).name)
        with self._data.open("ab") as data:
            data.write(bytes(-data.tell() % _PAGE))
            where = {"location": self._data.name, "offset": data.tell(), "length": array.nbytes}
            data.write(np.ascontiguousarray(array).data)
        code = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=code, dims=array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        for field, text in where.items():
            tensor.external_data.add(key=field, value=str(text))
        self._constants[name] = tensor
        return name

    def lookup(self, table: Array, indices: str) -> str:
        """Rows of an embedding table."""
        rows = self.op("Gather", table.astype(np.float16) if self._int8 else table, indices)
        return self.op("Cast", rows, to=TensorProto.FLOAT)

    def product(self, x: str, weight: Array) -> str:
        """`x` times a weight that has a row for each output.

        In int8 each row of `x` has its own scale, so no sentence depends on its batch.
        """
        if not self._int8 or len(weight) <= _NARROW:
            return self.op("MatMul", x, weight.T)
        steps = np.maximum(np.abs(weight).max(1), 1e-12) / _LEVELS
        rounded = np.rint(weight / steps[:, None]).astype(np.int8)
        if x in self._gelus:  # hardly ever negative, so most levels go to the other side
            zero, unit = np.uint8(_GELU_ZERO), 1 / (255 - _GELU_ZERO)
            least = _GELU_MIN / unit / _GELU_ZERO
            peak = self.op("Max", self.op("ReduceMax", x, axes=[1]), least)
        else:
            zero, unit = np.uint8(128), 1 / 127
            peak = self.op("ReduceMax", self.op("Abs", x), axes=[1])
        small = self.op("QuantizeLinear", self.op("Div", x, peak), unit, zero)
        return self.op(
            "Mul", self.op("MatMulIntegerToFloat", small, rounded.T, unit, steps, zero), peak
        )

    def linear(self, x: str, *layers: str, gelu: bool = False) -> str:
        """The outputs of some linear layers, side by side."""
        weight, bias = (
            np.concatenate([self.weights(f"{layer}.{part}") for layer in layers])
            for part in ("weight", "bias")
        )
        result = self.op("BiasGelu" if gelu else "Add", self.product(x, weight), bias)
        if gelu:
            self._gelus.add(result)
        return result

    def norm(self, x: str, layer: str, epsilon: float = 1e-5) -> str:
        scale, shift = self.weights(f"{layer}.weight"), self.weights(f"{layer}.bias")
        return self.op("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def residual(self, x: str, update: str, linear: str, norm: str, epsilon: float = 1e-5) -> str:
        """The norm of `x` plus a linear layer's output for `update`."""
        return self.norm(self.op("Add", x, self.linear(update, linear)), norm, epsilon)

    def log_sum_exp(self, x: str) -> str:
        """Of each row. Its softmax is many times faster than the operator for this."""
        peak, share = (self.op("ReduceMax", each, axes=[1]) for each in (x, self.op("Softmax", x)))
        return self.op("Sub", peak, self.op("Log", share))

    def heads(self, x: str, count: int, width: int, parts: int) -> list[str]:
        """`x` holds `parts` projections side by side. Each comes back by row, head and position."""
        flat = self.op("Reshape", x, [-1, width // count])
        first = self.op("Mul", self.indices("spread"), parts * count)
        offsets = np.arange(parts * count).reshape(parts, count, 1)
        return [self.op("Gather", flat, self.op("Add", first, own)) for own in offsets]

    def attend(self, query: str, keys: Sequence[str], bias: str, count: int, width: int) -> str:
        """Attention over `keys`, which are keys and values, as packed states."""
        size = width // count
        scores = self.op("FusedMatMul", query, keys[0], transB=1, alpha=size**-0.5)
        mixed = self.op("MatMul", self.op("Softmax", self.op("Add", scores, bias)), keys[1])
        head = self.op("Add", self.op("Mul", self.indices("row"), count), np.arange(count))
        start = self.op("Mul", head, self.op("Shape", self.indices("spread"), start=2))
        wanted = self.op("Add", start, self.indices("column"))
        flat = self.op("Reshape", mixed, [-1, size])
        return self.op("Reshape", self.op("Gather", flat, wanted), [-1, width])

    def attend_with_past(self, projected: str, layer: int, count: int, width: int) -> str:
        """Self-attention over a cache too: the inputs `past_*`, which go on as outputs `next_*`."""
        query, *new = self.heads(projected, count, width, 3)
        keys = []
        for part, own in zip("kv", new, strict=True):
            keys.append(self.op("Concat", self.input(f"past_{layer}_{part}"), own, axis=2))
            self._outputs[f"next_{layer}_{part}"] = keys[-1]
        return self.attend(query, keys, self.input("bias"), count, width)

    def save(self, **outputs: str) -> None:
        outputs |= self._outputs
        nodes = [*self._nodes.values()]
        names = {value: name for name, value in outputs.items()}
        for ends in (ends for node in nodes for ends in (node.input, node.output)):
            ends[:] = [names.get(value, value) for value in ends]
        infos = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        inputs, constants = list(self._inputs.values()), list(self._constants.values())
        graph = helper.make_graph(nodes, self._file.stem, inputs, infos, constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=8)
        self._file.write_bytes(model.SerializeToString())
