"""Joins the n-best lists of the parts of a text."""

from collections.abc import Iterable
from heapq import nlargest
from itertools import product
from typing import TypeVar

MAX_BEAM = 64

Change = TypeVar("Change")
NBest = list[tuple[float, list[Change]]]
"""An n-best list: pairs of a log-probability and a list of edits, best first."""


def combine_nbest(parts: Iterable[NBest[Change]], count: int) -> NBest[Change]:
    """Return the `count` best combinations of one correction from each part."""
    best: NBest[Change] = [(0.0, [])]
    for part in parts:
        pairs = nlargest(count, product(best, part), key=lambda pair: pair[0][0] + pair[1][0])
        best = [(score + added, edits + more) for (score, edits), (added, more) in pairs]
    return best
