"""Sentences in parts that fit a network."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from gecp.plugin import TokenEdit

Cost = Callable[[str], int]
"""The subwords that a word takes."""


def split_into_chunks(
    words: Sequence[str], cost: Cost, limit: int, inside: Collection[int] = ()
) -> Iterator[tuple[int, int]]:
    """Ranges of at most `limit` subwords. They end after punctuation if they can, and never
    before a word in `inside`, even if that makes one too long."""
    start = 0
    while start < len(words):
        end, total = start + 1, cost(words[start])
        while end < len(words) and (total := total + cost(words[end])) <= limit:
            end += 1
        if end < len(words):
            free = [cut for cut in range(end, start, -1) if cut not in inside]
            pauses = [c for c in free if 2 * c > start + end and not words[c - 1][-1].isalnum()]
            end = (pauses or free or [end])[0]
        while end in inside:
            end += 1
        yield start, end
        start = end


def shift_edits(edits: Iterable[TokenEdit], by: int) -> list[TokenEdit]:
    return [replace(edit, start=edit.start + by, end=edit.end + by) for edit in edits]
