"""The aligner that the language packs refine: two token sequences to minimal edits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz.distance import Indel

from gecp.text.edits import TokenEdit

MAX_PAIRING_CELLS = 400  # a larger changed block is one edit: its words do not correspond
MAX_MOVE = 6  # tokens in the span of one word-order edit
MIN_SIMILARITY = 0.5  # the likeness from which two words are forms of one


class LevenshteinAligner:
    """Keeps a longest common subsequence, finds moves, and pairs related words in the rest."""

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
        edits: list[TokenEdit] = []
        for block in _join_moves(source, changed_blocks(source, target)):
            moved = is_reordering(source[block.start : block.end], block.words)
            edits += [block] if moved else self.split(source, block)
        return [replace(e, type=self.classify(source[e.start : e.end], e.words)) for e in edits]

    def likeness(self, old: str, new: str) -> float:
        """From 0 to 1: how likely it is that `new` is a correction of `old`."""
        return Indel.normalized_similarity(old.lower(), new.lower())

    def classify(self, old: Sequence[str], new: Sequence[str]) -> str:
        """The edit's type: missing, unnecessary or replaced."""
        if is_reordering(old, new):
            return "R:WO"
        return "M" if not old else "U" if not new else "R"

    def split(self, source: Sequence[str], block: TokenEdit) -> Iterator[TokenEdit]:
        """Give each pair of related words its own edit; what lies between them stays whole."""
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
        """The order-keeping pairs of related words with the greatest total likeness."""
        above: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())] * (len(new) + 1)
        for i, word in enumerate(old):
            row = above[:1]
            for j, other in enumerate(new):
                options = [above[j + 1], row[j]]
                if (likeness := self.likeness(word, other)) >= MIN_SIMILARITY:
                    options.append((above[j][0] + likeness, (*above[j][1], (i, j))))
                row.append(max(options, key=lambda option: option[0]))
            above = row
        return above[-1][1]


def is_reordering(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the same words stand in another order, case aside."""
    before, after = [word.lower() for word in old], [word.lower() for word in new]
    return before != after and sorted(before) == sorted(after)


def changed_blocks(source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
    """The stretches between the matches of a longest common subsequence."""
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
            if is_reordering(source[first.start : block.end], words):
                joined[-1] = TokenEdit(first.start, block.end, words)
                continue
        joined.append(block)
    return joined
