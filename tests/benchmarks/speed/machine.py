"""The processor, and its rates in a bare matrix product."""

import re
import timeit
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from gecp_engine.sessions import Session, cores


def describe(options):
    info = Path("/proc/cpuinfo").read_text()
    flags = sorted(set(re.findall(r"\b(?:avx2|avx512f|\w*vnni|\w*bf16|amx_int8)\b", info)))
    rates = int8_peak(options.scratch), torch_peak("float32"), torch_peak("bfloat16")
    return [
        ("Processor", "Cores", "Flags", "int8, GOPS", "float32, GFLOPS", "bf16, GFLOPS"),
        (
            re.search("model name.*: (.*)", info)[1],
            cores(),
            " ".join(flags),
            *(f"{r / 1e9:.0f}" for r in rates),
        ),
    ]


def torch_peak(kind):
    import torch

    rows, weight = (torch.ones(n, 768, dtype=getattr(torch, kind)) for n in (1024, 3072))
    seconds = min(timeit.repeat(lambda: rows @ weight.T, number=1, repeat=10))
    return 2 * rows.numel() * len(weight) / seconds


def int8_peak(scratch):
    """Operations a second in ONNX Runtime's bare product, with signed or unsigned weights."""
    rows, seconds = np.ones((2048, 768), np.uint8), []
    for kind in (np.int8, np.uint8):
        weight = numpy_helper.from_array(np.ones((768, 3072), kind), "weight")
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["rows", "weight"], ["out"])],
            "peak",
            [helper.make_tensor_value_info("rows", TensorProto.UINT8, None)],
            [helper.make_tensor_value_info("out", TensorProto.INT32, None)],
            [weight],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        (scratch / "peak.onnx").write_bytes(model.SerializeToString())
        session = Session(scratch / "peak.onnx")
        seconds += timeit.repeat(lambda run=session: run(rows=rows), number=1, repeat=20)
    return 2 * rows.size * 3072 / min(seconds)
