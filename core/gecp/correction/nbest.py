"""Joins the n-best lists of the parts of a text."""

from collections.abc import Iterable
from heapq import nlargest
from typing import TypeVar

MAX_BEAM = 64

Change = TypeVar("Change")
NBest = list[tuple[float, list[Change]]]
"""Corrections, best first: each one's log-probability and edits."""


def combine_nbest(parts: Iterable[NBest[Change]], count: int) -> NBest[Change]:
    """The best ways to take one correction from each part."""
    joined: NBest[Change] = [(0.0, [])]
    for part in parts:
        ways = ((score + more, edits, own) for score, edits in joined for more, own in part)
        joined = [(s, edits + own) for s, edits, own in nlargest(count, ways, key=lambda w: w[0])]
    return joined
