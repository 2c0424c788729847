"""Imports a library without the heavy one that it would use only if it were there."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False)
class _Hiding:
    module: str

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == self.module:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def hidden_module(module: str) -> Iterator[None]:
    """Within the block, a module that is not yet imported seems not to be installed."""
    finder = _Hiding(module)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
