"""Writes that are whole or absent, whenever the process or the disk gives out."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def publishing(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or a folder at. On success it is synced and becomes `target`."""
    draft = target.with_name(f".{target.name}.partial")
    _remove(draft)
    try:
        yield draft
        sync(draft)
        if draft.is_dir():
            _remove(target)
        draft.replace(target)
        _sync(target.parent)
    finally:
        _remove(draft)


def write_json(file: Path, value: object) -> None:
    with publishing(file) as draft:
        draft.write_text(json.dumps(value), "ascii")


def sync(path: Path) -> None:
    """Bring a file, or a folder with all that it holds, to the disk."""
    for each in [*path.rglob("*"), path] if path.is_dir() else [path]:
        _sync(each)


def _sync(path: Path) -> None:
    if path.is_dir() and os.name == "nt":  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
