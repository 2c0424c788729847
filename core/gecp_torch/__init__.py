"""The part of the neural kit that uses torch: the training loop, backbones and inference.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that a model can
name `LoopOptions` without importing torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
