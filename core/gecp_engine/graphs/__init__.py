"""Writes networks as ONNX graphs by hand, so that they convert and start in seconds without
torch."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
