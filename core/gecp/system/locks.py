"""Tells whether any process has a checkpoint open. The lock ends with the process that holds it."""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl


def lock_shared(file: Path, owner: object) -> None:
    """Keep `unheld` false for this file while `owner` lives."""
    if sys.platform != "win32":
        with suppress(OSError):  # Where there are no locks, `unheld` is never true.
            descriptor = os.open(file, os.O_RDONLY)
            weakref.finalize(owner, os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_SH)


@contextmanager
def try_lock_exclusive(file: Path) -> Iterator[bool]:
    """Whether it is sure that nobody holds the file. If so, nobody can within the block."""
    with file.open("r+b") as stream:
        is_free = False
        if sys.platform != "win32":
            with suppress(OSError):
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_free = True
        yield is_free
