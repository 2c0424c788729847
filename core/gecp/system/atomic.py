"""Atomic writes: a file is complete or absent, even if the process is killed or the disk fills."""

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
    """Write a file or a folder under a temporary name, then sync it and rename it to `target`.

    Each call has a separate draft, so concurrent writers never mix their bytes. A replaced file
    keeps its mode and its owner, and a symbolic link keeps pointing at it. If the block raises, the
    draft is removed and `target` is unchanged.

    Args:
        target: The final path. Its parent folder must exist.

    Yields:
        The path at which to create the file or the folder.

    Raises:
        GecpError: `target` is a device, a pipe or a read-only file.

    Example:
        ```python
        with atomic_write(Path("vocabulary.txt")) as draft:
            draft.write_text("the", "utf-8")
        ```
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
    """Refuse to replace a device, a pipe or a read-only file."""
    if file.exists() and not file.is_file():
        raise GecpError(f"{file} is no plain file, so it cannot be replaced. Name another.")
    if file.exists() and not os.access(file, os.W_OK):
        raise GecpError(f"{file} is read-only. Allow writing, or name another file.")


def remove_partial_files(target: Path) -> None:
    """Remove drafts that killed writers left. Only the sole writer of `target` may call this."""
    for draft in target.parent.glob(f"{glob.escape(_prefix(target))}*partial"):
        _remove(draft)


def sync_tree(path: Path) -> None:
    """Flush a file, or a folder and all its contents, to the disk."""
    for entry in [*path.rglob("*"), path] if path.is_dir() else [path]:
        _sync(entry)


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


def require_new_folder(path: Path) -> None:
    """Refuse a path that holds anything, since writing a folder there would replace it."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise GecpError(f"{path} exists and is not an empty folder. Give --out a new one.")
