"""Edit tags. Slot 0 is the start of the sentence, and slot i + 1 is word i.

A slot has one operation, and may have words inserted after it. The tagger first inserts a `GAP` for
each of them, and then reads the sentence again to fill the gaps.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from gecp import GecpError
from gecp.plugin import Toolkit, changed_blocks
from gecp_tagger.moves import take_out_moves

KEEP, DELETE, REPLACE, SWAP = range(4)
"""SWAP exchanges the phrase that ends at a word with the next phrase. The language's transforms
follow these."""
BASIC = ("keep", "delete", "replace", "swap")


class Tag(NamedTuple):
    operations: tuple[int, ...] = (KEEP,)
    """The operations that are all correct: `walks` is both the plural and a verb form of `walk`."""
    replacement: str | None = None
    insertion: tuple[str, ...] = ()
    lengths: tuple[int, int] = 1, 1
    """The lengths of the two phrases that SWAP exchanges."""


class TagSet:
    def __init__(self, toolkit: Toolkit, transforms: Sequence[str], phrases: bool) -> None:
        """Without `phrases`, a tag inserts one word, and SWAP exchanges single words."""
        offered = toolkit.language.transforms()
        if missing := [name for name in transforms if name not in offered]:
            raise GecpError(
                f"This checkpoint uses transforms that the {toolkit.language.code!r} pack lacks: "
                f"{', '.join(missing)}. Install the version of the pack that trained it."
            )
        self.toolkit, self._phrases = toolkit, phrases
        self.size = len(BASIC) + len(transforms)
        self._transforms = [offered[name] for name in transforms]
        self.forms = lru_cache(maxsize=2048)(self._forms)

    def tag(self, source: Sequence[str], target: Sequence[str]) -> dict[int, Tag]:
        """Return the tags of one round from `source` towards `target`, for the slots that
        change."""
        tags: dict[int, Tag] = {}
        moves, target = take_out_moves(source, target) if self._phrases else ([], target)
        for edit in self.toolkit.aligner.align(source, target):
            old, new = tuple(source[edit.start : edit.end]), edit.words
            if len(old) == 2 and old == new[::-1]:
                tags[edit.start + 1] = Tag((SWAP,))
                continue
            for start, before, after in _changed_runs(edit.start, old, new):
                for slot, word in enumerate(before, start + 1):
                    tags[slot] = self._change(word, after[slot - start - 1 : slot - start])
                if len(after) > len(before):
                    slot = start + len(before)
                    missing = tuple(after[len(before) :])[: None if self._phrases else 1]
                    tags[slot] = tags.get(slot, Tag())._replace(insertion=missing)
        for start, pivot, end in moves:
            tags[pivot] = Tag((SWAP,), lengths=(pivot - start, end - pivot))
        return tags

    def _change(self, word: str, becomes: Sequence[str]) -> Tag:
        if not becomes:
            return Tag((DELETE,))
        if operations := self.forms(word).get(becomes[0]):
            return Tag(operations)
        return Tag() if word == becomes[0] else Tag((REPLACE,), becomes[0])

    def _forms(self, word: str) -> dict[str, tuple[int, ...]]:
        """Return each other form of a word, with the operations that give it."""
        forms: dict[str, tuple[int, ...]] = {}
        for operation, transform in enumerate(self._transforms, len(BASIC)):
            if (form := transform(word)) and form != word:
                forms[form] = (*forms.get(form, ()), operation)
        return forms


def _changed_runs(
    start: int, old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[int, Sequence[str], Sequence[str]]]:
    """Yield the changed stretches inside an edit."""
    for block in changed_blocks(old, new):
        yield start + block.start, old[block.start : block.end], block.words
