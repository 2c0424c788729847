"""The default aligner, which turns two token sequences into minimal edits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz.distance import Indel

from gecp.text.edits import TokenEdit

MAX_PAIRING_CELLS = 400  # a larger changed block is one edit: its words do not correspond
MAX_MOVE = 6  # tokens in the span of one word-order edit


class LevenshteinAligner:
    """Keeps a longest common subsequence, finds moves, and pairs related words in the rest.

    A language pack refines it by overriding `likeness`, `classify` or `split`.

    Example:
        >>> (edit,) = LevenshteinAligner().align(["He", "go"], ["He", "goes"])
        >>> edit.start, edit.end, edit.words, edit.type
        (1, 2, ('goes',), 'R')
    """

    min_likeness = 0.5
    """Two words are paired in one edit if their `likeness` is at least this."""

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
        """Find the edits that turn one token sequence into another.

        Args:
            source: The original tokens.
            target: The corrected tokens.

        Returns:
            Typed edits, in order and without overlap.
        """
        edits: list[TokenEdit] = []
        for block in _join_moves(source, changed_blocks(source, target)):
            moved = _is_reordering(source[block.start : block.end], block.words)
            edits += [block] if moved else self.split(source, block)
        return [replace(e, type=self.classify(source[e.start : e.end], e.words)) for e in edits]

    def likeness(self, old: str, new: str) -> float:
        """Score how likely one word is to be a correction of another.

        Args:
            old: The source word.
            new: The target word.

        Returns:
            A similarity from 0 to 1.
        """
        return Indel.normalized_similarity(old.lower(), new.lower())

    def classify(self, old: Sequence[str], new: Sequence[str]) -> str:
        """Give an edit its error type.

        Args:
            old: The tokens that the edit removes.
            new: The tokens that the edit inserts.

        Returns:
            `M` for missing, `U` for unnecessary, `R` for replaced, or `R:WO` for word order.
        """
        if _is_reordering(old, new):
            return "R:WO"
        return "M" if not old else "U" if not new else "R"

    def split(self, source: Sequence[str], block: TokenEdit) -> Iterator[TokenEdit]:
        """Split a changed block, so that each pair of related words is a separate edit.

        Args:
            source: The whole source sentence.
            block: One changed block of it.

        Yields:
            The edits in order. The tokens between two pairs stay together as one edit.
        """
        old, new = source[block.start : block.end], block.words
        respaced = "".join(old).lower() == "".join(new).lower()
        divisible = 1 < len(old) * len(new) <= MAX_PAIRING_CELLS and not respaced
        i = j = 0
        for row, column in [*(self._pairs(old, new) if divisible else ()), (len(old), len(new))]:
            if (i, j) != (row, column):
                yield TokenEdit(block.start + i, block.start + row, new[j:column])
            if row < len(old) and old[row] != new[column]:
                yield TokenEdit(block.start + row, block.start + row + 1, (new[column],))
            i, j = row + 1, column + 1

    def _pairs(self, old: Sequence[str], new: Sequence[str]) -> tuple[tuple[int, int], ...]:
        """Find the monotonic pairing of related words with the greatest total likeness."""
        above: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())] * (len(new) + 1)
        for i, word in enumerate(old):
            row = above[:1]
            for j, other in enumerate(new):
                options = [above[j + 1], row[j]]
                if (likeness := self.likeness(word, other)) >= self.min_likeness:
                    options.append((above[j][0] + likeness, (*above[j][1], (i, j))))
                row.append(max(options, key=lambda option: option[0]))
            above = row
        return above[-1][1]


def _is_reordering(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether both sides have the same words in a different order, ignoring case."""
    before, after = [word.lower() for word in old], [word.lower() for word in new]
    return before != after and sorted(before) == sorted(after)


def changed_blocks(source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
    """Find the spans between the matches of a longest common subsequence.

    Args:
        source: The original tokens.
        target: The corrected tokens.

    Returns:
        One untyped edit for each span that differs.

    Example:
        >>> (block,) = changed_blocks(["a", "b", "c"], ["a", "x", "y", "c"])
        >>> block.start, block.end, block.words
        (1, 2, ('x', 'y'))
    """
    # rapidfuzz compares hashes; numbering the words rules a collision out.
    numbers: dict[str, int] = {}
    old, new = ([numbers.setdefault(w, len(numbers)) for w in side] for side in (source, target))
    blocks, i, j = [], 0, 0
    for match in Indel.opcodes(old, new).as_matching_blocks():
        if (i, j) != (match.a, match.b):
            blocks.append(TokenEdit(i, match.a, tuple(target[j : match.b])))
        i, j = match.a + match.size, match.b + match.size
    return blocks


def _join_moves(source: Sequence[str], blocks: list[TokenEdit]) -> list[TokenEdit]:
    joined: list[TokenEdit] = []
    for block in blocks:
        if joined and block.end - joined[-1].start <= MAX_MOVE:
            first = joined[-1]
            words = (*first.words, *source[first.end : block.start], *block.words)
            if _is_reordering(source[first.start : block.end], words):
                joined[-1] = TokenEdit(first.start, block.end, words)
                continue
        joined.append(block)
    return joined
