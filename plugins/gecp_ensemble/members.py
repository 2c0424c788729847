"""Finds the checkpoints to combine, and checks that they can work together."""

from collections.abc import Sequence
from pathlib import Path

from gecp import GecpError
from gecp.plugin import Checkpoint, find_checkpoint


def find_members(refs: Sequence[str | Path], lang: str | None) -> list[Checkpoint]:
    if isinstance(refs, str | Path) or len(refs) < 2:
        raise GecpError("Give two checkpoints or more.")
    first = find_checkpoint(refs[0], lang)
    members = [first, *(find_checkpoint(ref, first.manifest.lang) for ref in refs[1:])]
    for index, member in enumerate(members):
        if member.id in (earlier.id for earlier in members[:index]):
            raise GecpError(f"{member.id} is given twice. Give each checkpoint once.")
        if member.manifest.reverse:
            raise GecpError(f"{member.id} makes errors instead of correcting them. Leave it out.")
        if member.manifest.tokenizer != first.manifest.tokenizer:
            raise GecpError(
                f"{member.id} reads {member.manifest.tokenizer!r} tokens, and {first.id} reads "
                f"{first.manifest.tokenizer!r} tokens. Use `gecp combine` on their outputs."
            )
    return members
