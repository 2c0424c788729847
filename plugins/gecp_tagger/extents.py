"""Reads how far an edit extends: how many words are missing, and which two phrases change places.

One linear layer gives each slot a vector of `WIDTH` numbers. These functions turn the vectors into
logits, from numpy's arrays when correcting and from torch's tensors when training.
"""

from typing import Any

MAX_INSERTED = 4  # A round inserts at most this many words at one place.
LEFT, RIGHT = range(2)
_LENGTHS = 8  # Each length of a phrase up to this has its own logit. Longer ones share the last.
_POINTER = 32  # The size of a pointer's query and key.
_SIDE = _LENGTHS + 1 + 2 * _POINTER
WIDTH = MAX_INSERTED + 2 * _SIDE


def count_logits(extents: Any) -> Any:
    """Return, for each slot, the logits of 1 to `MAX_INSERTED` missing words after it."""
    return extents[..., :MAX_INSERTED]


def length_logits(extents: Any, pivot: int, side: int) -> Any:
    """Return the logits of each length, from 1, of the phrase on one side of a move's pivot.

    `extents` has the slots of one sentence. The word beside the pivot points at the phrase's other
    end.
    """
    slots = range(pivot, 0, -1) if side == LEFT else range(pivot + 1, len(extents))
    first = MAX_INSERTED + side * _SIDE
    words = extents[[*slots], first : first + _SIDE]
    by_length = words[0][[min(n, _LENGTHS - 1) for n in range(len(words))]]
    query, keys = words[0, -2 * _POINTER : -_POINTER], words[:, -_POINTER:]
    return by_length + words[:, _LENGTHS] + keys @ query / _POINTER**0.5
