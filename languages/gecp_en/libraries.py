"""Gets at the libraries that English depends on without paying for their slow imports."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from gecp import GecpError


def package_file(package: str, name: str, advice: str) -> Path:
    """Return the path of a package's data file, without importing the package."""
    spec = find_spec(package)
    if not (spec and spec.origin and (file := Path(spec.origin).parent / name).is_file()):
        raise GecpError(advice)
    return file


@dataclass(eq=False)
class _HidingFinder:
    module: str

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == self.module:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


@contextmanager
def hidden_module(module: str) -> Iterator[None]:
    """Make a module that is not yet imported look uninstalled within the block."""
    finder = _HidingFinder(module)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
