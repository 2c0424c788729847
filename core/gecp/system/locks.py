"""File locks that show whether a checkpoint is open. A lock ends with its process."""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl


def lock_shared(file: Path, owner: object) -> None:
    """Hold a shared lock on `file` until `owner` is garbage-collected."""
    if sys.platform != "win32":
        with suppress(OSError):  # Without locks, `try_lock_exclusive` never succeeds either.
            descriptor = os.open(file, os.O_RDONLY)
            weakref.finalize(owner, os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_SH)


@contextmanager
def try_lock_exclusive(file: Path) -> Iterator[bool]:
    """Try to lock a file exclusively for the block, without waiting.

    Args:
        file: An existing file, such as a checkpoint's manifest.

    Yields:
        True if the lock is held. False if the file is in use, or if the system has no locks.

    Example:
        ```python
        with try_lock_exclusive(folder / MANIFEST) as is_free:
            print("unused" if is_free else "in use")
        ```
    """
    with file.open("r+b") as stream:
        is_free = False
        if sys.platform != "win32":
            with suppress(OSError):
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_free = True
        yield is_free
