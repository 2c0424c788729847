"""One iteration's actions on a draft, the expert that knows the best ones, and a draft's anchors.

Slot 0 is the start of a sentence, and slot i + 1 is word i. Placeholders go after a slot.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from gecp.plugin import changed_blocks
from gecp_engine import GAP, Words

MAX_PLACEHOLDERS = 4  # One iteration inserts at most this many words at one place.


class Actions(NamedTuple):
    deleted: list[bool]
    """For each word, whether it is deleted."""
    inserted: list[Words]
    """For each slot that is left, the words that are inserted after it."""


class Anchor(NamedTuple):
    """Where a slot of a draft lies in the source. Each field is a slot of the source."""

    place: int
    replaced: int = 0
    """The word that this one stands in for, or 0."""
    missing: int = 0
    """The first word that was deleted after this slot, or 0."""


def expert(draft: Words, target: Sequence[str]) -> Actions:
    """Return the fewest deletions and insertions that lead towards the target."""
    deleted, inserted = [False] * len(draft), {}
    for block in changed_blocks(draft, target):
        inserted[block.start - sum(deleted)] = block.words[:MAX_PLACEHOLDERS]
        deleted[block.start : block.end] = [True] * (block.end - block.start)
    slots = range(len(draft) - sum(deleted) + 1)
    return Actions(deleted, [inserted.get(slot, ()) for slot in slots])


def without(draft: Words, deleted: Sequence[bool]) -> Words:
    return tuple(compress(draft, (not each for each in deleted)))


def with_placeholders(kept: Words, counts: Sequence[int]) -> Words:
    words = [GAP] * counts[0]
    for word, count in zip(kept, counts[1:], strict=True):
        words += [word, *[GAP] * count]
    return tuple(words)


def anchors(source: Words, draft: Words) -> list[Anchor]:
    """Align a draft with its source, and return an anchor for each slot of the draft."""
    result, done = [Anchor(0)], 0
    for block in changed_blocks(source, draft):
        result += map(Anchor, range(done + 1, block.start + 1))
        for n in range(1, len(block.words) + 1):
            place = min(block.start + n, block.end)
            result.append(Anchor(place, place if block.start < block.end else 0))
        if (missing := block.start + len(block.words) + 1) <= block.end:
            result[-1] = result[-1]._replace(missing=missing)
        done = block.end
    return [*result, *map(Anchor, range(done + 1, len(source) + 1))]
