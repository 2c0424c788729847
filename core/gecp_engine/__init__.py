"""The part of the neural kit that needs no torch: subwords, batches, rounds, engines and graphs.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that a short
correction does not wait for libraries that it does not need.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
