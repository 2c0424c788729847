"""Identifies the installed code, so that a cached result does not outlive it."""

import sys
from functools import cache
from hashlib import sha256
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

_KIT = "gecp_engine", "gecp_torch"


@cache
def code_revision() -> str:
    """Hash the times of the plugins' source files. An editable plugin keeps its version number."""
    names = {entry.module.partition(".")[0] for entry in entry_points(group="gecp")}
    files: list[Path] = []
    for spec in filter(None, map(find_spec, sorted({*names, *_KIT}))):
        folders = spec.submodule_search_locations or ()
        files += [file for folder in folders for file in Path(folder).rglob("*.py")]
        files += [Path(spec.origin)] if spec.has_location and spec.origin else []
    times = sorted((str(file), file.stat().st_mtime_ns) for file in files if file.is_file())
    return sha256(ascii((sys.prefix, times)).encode()).hexdigest()
