"""Writes that are whole or absent, whenever the process or the disk gives out."""

import glob
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gecp.system.errors import GecpError


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or a folder at. On success it is synced and becomes `target`.

    Each call has a draft of its own, so overlapping writers never mix their bytes. A file that is
    replaced keeps its mode and its owner, and a symbolic link keeps pointing at it.
    """
    target = Path(os.path.realpath(target))
    draft = target.with_name(f"{_prefix(target)}{secrets.token_hex(4)}.partial")
    old = target.stat() if target.exists() and not target.is_dir() else None
    try:
        if old:
            require_replaceable(target)
            draft.touch(0o600)
        yield draft
        sync_tree(draft)
        if old:
            if sys.platform != "win32":
                with suppress(PermissionError):  # Only root can give a file away.
                    os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(old.st_mode & 0o7777)
        if draft.is_dir():
            _remove(target)
        draft.replace(target)
        _sync(target.parent)
    finally:
        _remove(draft)


def require_replaceable(file: Path) -> None:
    """Refuse to put a new file in the place of a device, a pipe or a read-only file."""
    if file.exists() and not file.is_file():
        raise GecpError(f"{file} is no plain file, so it cannot be replaced. Name another.")
    if file.exists() and not os.access(file, os.W_OK):
        raise GecpError(f"{file} is read-only. Allow writing, or name another file.")


def remove_partial_files(target: Path) -> None:
    """Remove what killed writers left of `target`. Only its sole writer may call this."""
    for draft in target.parent.glob(f"{glob.escape(_prefix(target))}*partial"):
        _remove(draft)


def sync_tree(path: Path) -> None:
    """Bring a file, or a folder with all that it holds, to the disk."""
    for each in [*path.rglob("*"), path] if path.is_dir() else [path]:
        _sync(each)


def _prefix(target: Path) -> str:
    return f".{target.name[:50]}."  # A longer name could pass the file system's limit.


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
