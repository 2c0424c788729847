"""LaserTagger's tags. Slot i is word i, and the last slot is the end of the sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from gecp.plugin import TokenEdit, changed_blocks
from gecp_engine import Words

KEEP, DELETE, KEEP_AND_ADD, DELETE_AND_ADD = KINDS = range(4)


class Tag(NamedTuple):
    kind: int = KEEP
    phrase: Words = ()
    """The words that are added before the slot's word."""

    @property
    def deletes(self) -> bool:
        return self.kind in (DELETE, DELETE_AND_ADD)

    def edit(self, slot: int, confidence: float) -> TokenEdit:
        name = "DELETE" if self.deletes else "KEEP"
        label = f"{name}|{' '.join(self.phrase)}" if self.phrase else name
        return TokenEdit(slot, slot + self.deletes, self.phrase, label, confidence)


def derive_tags(source: Sequence[str], target: Sequence[str]) -> list[Tag]:
    """Keep a longest common subsequence. A replacement goes to the first word that it deletes."""
    tags = [Tag()] * (len(source) + 1)
    for block in changed_blocks(source, target):
        tags[block.start : block.end] = [Tag(DELETE)] * (block.end - block.start)
        if block.words:
            kind = KEEP_AND_ADD if block.start == block.end else DELETE_AND_ADD
            tags[block.start] = Tag(kind, block.words)
    return tags
