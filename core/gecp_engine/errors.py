"""The errors about a checkpoint's weights, which every engine gives alike."""

from pathlib import Path

from gecp.system.errors import GecpError


def unreadable_error(path: Path, cause: Exception) -> GecpError:
    return GecpError(f"{path} cannot be read ({cause}). Restore it or train again.")


def mismatch_error(path: Path, problem: str) -> GecpError:
    return GecpError(
        f"{path} does not fit the files beside it: {problem}. "
        "Restore the checkpoint or train again."
    )
