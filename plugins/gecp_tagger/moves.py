"""Finds the phrases that a correction moves.

To move a phrase is to exchange it with the phrase that it passes, so a move is two adjacent spans.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gecp.plugin import TokenEdit, apply_to_words, changed_blocks

_MAX_BLOCKS = 5  # A move's two ends are sought among this many changed blocks in a row.


class Move(NamedTuple):
    """The words from `start` to `pivot` change places with those from `pivot` to `end`."""

    start: int
    pivot: int
    end: int

    def edit(self, words: Sequence[str], confidence: float = 1.0) -> TokenEdit:
        moved = (*words[self.pivot : self.end], *words[self.start : self.pivot])
        return TokenEdit(self.start, self.end, moved, "", confidence)


def take_out_moves(
    source: Sequence[str], target: Sequence[str]
) -> tuple[list[Move], Sequence[str]]:
    """Return the moves from `source` to `target`, and the target as it would be without them."""
    blocks, moves, rest = changed_blocks(source, target), [], []
    while blocks:
        for count in range(2, min(len(blocks), _MAX_BLOCKS) + 1):
            if move := _rotation(source, blocks[:count]):
                break
            if move := _jump(source, blocks[0], blocks[count - 1]):
                rest += blocks[1 : count - 1]
                break
        else:
            rest.append(blocks.pop(0))
            continue
        moves.append(move)
        del blocks[:count]
    return moves, apply_to_words(source, rest) if moves else target


def _rotation(source: Sequence[str], blocks: Sequence[TokenEdit]) -> Move | None:
    """Return the move that does exactly what these blocks do."""
    start, end = blocks[0].start, blocks[-1].end
    if sum(len(block.words) - (block.end - block.start) for block in blocks):
        return None
    old, new = [*source[start:end]], [*source[start:end]]
    for block in reversed(blocks):
        new[block.start - start : block.end - start] = block.words
    cut = next((n for n in range(1, len(old)) if old[n:] + old[:n] == new), None)
    if cut is None:
        return None
    return Move(start, start + cut, end) if _is_plausible(old[:cut], old[cut:]) else None


def _jump(source: Sequence[str], left: TokenEdit, right: TokenEdit) -> Move | None:
    """Return the move of a phrase that one block deletes and the other inserts, over words that
    have errors of their own."""
    first, last = tuple(source[left.start : left.end]), tuple(source[right.start : right.end])
    if (first, last) != (right.words, left.words) or (first and last):
        return None
    if not _is_plausible(first or last, source[left.end : right.start]):
        return None
    return Move(left.start, left.end if first else right.start, right.end)


def _is_plausible(one: Sequence[str], other: Sequence[str]) -> bool:
    """Punctuation does not move, and neither does a single token into another clause. Those are
    two errors that happen to involve the same token."""
    moved, passed = sorted((one, other), key=len)
    if not any(map(_is_word, moved)):
        return len(passed) == 1
    return len(moved) > 1 or all(map(_is_word, passed))


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))
