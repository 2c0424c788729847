"""Converts FOLDER/encoder to int8, as Optimum's and NNCF's guides do."""

# ruff: noqa: E402
import json
import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # OpenVINO and NNCF then send nothing.

import nncf
import numpy as np
import onnx
import openvino
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference
from optimum.onnxruntime import ORTModelForFeatureExtraction, ORTOptimizer, ORTQuantizer
from optimum.onnxruntime.configuration import AutoQuantizationConfig, OptimizationConfig

folder = Path(sys.argv[1])
model = ORTModelForFeatureExtraction.from_pretrained(folder / "encoder", export=True)
model.save_pretrained(folder / "float32")
ORTOptimizer.from_pretrained(model).optimize(OptimizationConfig(2), folder / "fused")
has_vnni = "vnni" in Path("/proc/cpuinfo").read_text()
kind = AutoQuantizationConfig.avx512_vnni if has_vnni else AutoQuantizationConfig.avx2
settings = kind(is_static=False, per_channel=True)
# ONNX cannot infer the types after fused operators, so the graph is told them.
fused = next((folder / "fused").glob("*.onnx"))
onnx.save(SymbolicShapeInference.infer_shapes(onnx.load(fused), auto_merge=True), fused)
ORTQuantizer.from_pretrained(folder / "fused").quantize(settings, folder / "int8")

rows = (np.array([ids]) for ids in json.loads((folder / "calibration.json").read_text()))
feeds = nncf.Dataset([{"input_ids": ids, "attention_mask": np.ones_like(ids)} for ids in rows])
graph = openvino.Core().read_model(folder / "float32/model.onnx")
rounded = nncf.quantize(graph, feeds, model_type=nncf.ModelType.TRANSFORMER)
openvino.save_model(rounded, folder / "openvino.xml")
