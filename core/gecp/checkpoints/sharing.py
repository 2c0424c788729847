"""Stores a file once for all the checkpoints that have it, through hard links.

Each folder still holds every file under its own name, so a copy of it is whole, and removing one
checkpoint leaves the others intact.
"""

from collections.abc import Mapping
from pathlib import Path

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.system.console import log

MIN_SIZE = 1 << 20  # bytes. Smaller files are not worth sharing.


def share_files(folder: Path, files: Mapping[str, str], parent: Checkpoint) -> None:
    """Link each large file whose checksum in `files` is the same as in the verified `parent`."""
    for name, checksum in files.items():
        file = folder / name
        if parent.manifest.files.get(name) != checksum or file.stat().st_size < MIN_SIZE:
            continue
        link = file.with_name(f"{file.name}.link")
        if link_file(parent.path / name, link):
            link.replace(file)


def link_file(file: Path, link: Path) -> bool:
    """Make a hard link to a file, or tell the user why there will be a copy."""
    try:
        link.hardlink_to(file)
    except OSError as error:
        log.info(f"Keeping a second copy of {file.name}, which cannot be linked: {error.strerror}.")
        return False
    return True
