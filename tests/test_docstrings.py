"""The examples in the docstrings give the results that they show."""

import doctest
from importlib import import_module

import pytest

from support import ROOT

MODULES = [
    ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    for root in (ROOT / name for name in ("core", "plugins", "languages", "registry"))
    for path in sorted(root.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_of_a_module_hold(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert (failed, attempted > 0) == (0, True)
