"""Networks as ONNX graphs, written straight from their weights."""
