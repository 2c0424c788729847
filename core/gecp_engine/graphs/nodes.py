"""Writes an ONNX graph node by node. Each value is known by its name."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

_FUSED = {
    "BiasGelu",
    "FastGelu",
    "FusedMatMul",
    "MatMulIntegerToFloat",
}  # ONNX Runtime's own operators
_SMALL = 4096  # bytes of a constant that stays in the graph's own file
_PAGE = 1 << 16  # The others start at a page, so that they can be mapped.


class Nodes:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._data = file.with_suffix(".bin")
        self._nodes: dict[object, Any] = {}
        self._constants: dict[object, Any] = {}
        self._inputs: dict[str, Any] = {}
        self._outputs: dict[str, str] = {}

    def input(self, name: str, kind: type = np.float32) -> str:
        """Declare an input of the graph."""
        code = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs[name] = helper.make_tensor_value_info(name, code, None)
        return name

    def indices(self, name: str) -> str:
        """Declare an input of integers."""
        return self.input(name, np.int64)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operation on values or constants, and return its output. An identical operation
        is added only once."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        key = kind, tuple(names), repr(attributes)
        if key not in self._nodes:
            domain = "com.microsoft" if kind in _FUSED else ""
            output = [f"v{len(self._nodes)}"]
            self._nodes[key] = helper.make_node(kind, names, output, domain=domain, **attributes)
        return str(self._nodes[key].output[0])

    def constant(self, value: Any) -> str:
        """Add a constant. A large one goes into a file beside the graph."""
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

    def save(self, **outputs: str) -> None:
        """Write the graph, with these values as its named outputs."""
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
