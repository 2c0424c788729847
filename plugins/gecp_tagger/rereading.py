"""Later rounds at a fraction of the cost: only words near an edit, or in doubt, are read again.

They attend to the keys and values that the other words got before. That is close to reading the
whole sentence but not the same, so only the int8 engine does it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gecp.plugin import changed_blocks
from gecp_engine import MASKED, Array, encoder_positions, pack_rows
from gecp_tagger.heads import GraphHeads
from gecp_tagger.parts import Parts
from gecp_tagger.proposals import MIN_CONFIDENCE, Proposal, Words, propose

NEAR = 2  # words on each side of an edit
DOUBT = 0.25  # A proposal with this share of the threshold may reach it in the next round.


@dataclass
class _Cell:
    """A word as it was last read. The start and the end of a sentence have one too."""

    ids: Sequence[int]
    position: int = 0
    column: int | None = None
    """Of its first subword in the cache, unless it is to be read again."""


@dataclass
class _Line:
    row: int
    words: Words
    cells: list[_Cell]


class Rereader:
    """The rounds of one batch."""

    def __init__(self, parts: Parts, heads: GraphHeads, threshold: float) -> None:
        self._parts, self._heads, self._doubt = parts, heads, DOUBT * threshold
        self._lines: dict[int, _Line] = {}
        self._cache: dict[str, Array] = {}

    def __call__(self, sentences: dict[int, Words]) -> list[list[Proposal]]:
        """The proposals for the sentences that are still changing, each under its own key."""
        lines = [self._revised(self._lines.get(key), words) for key, words in sentences.items()]
        rows = [line.row for line in lines]
        past = {name: keys[rows] for name, keys in self._cache.items()}
        past = past or self._heads.no_past(len(lines))
        width = next(iter(past.values())).shape[2]

        seen = np.full((len(lines), 1, 1, width), MASKED)
        ids: list[list[int]] = [[] for _ in lines]
        positions: list[int] = []
        places, wanted = [], []
        for row, line in enumerate(lines):
            line.row = row
            for index, cell in enumerate(line.cells):
                if cell.column is not None:
                    seen[row, ..., cell.column : cell.column + len(cell.ids)] = 0
                    continue
                # It follows its left neighbour. The words to its right keep their old positions.
                left = line.cells[index - 1]
                cell.position = left.position + len(left.ids) if index else 0
                cell.column = width + len(ids[row])
                if index <= len(line.words):
                    places.append((row, index - 1))
                    wanted.append(len(positions))
                ids[row] += cell.ids
                positions += range(cell.position, cell.position + len(cell.ids))

        parts, texts, feeds = self._parts, [*sentences.values()], pack_rows(ids) | past
        feeds["positions"] = np.minimum(positions, encoder_positions(parts.config) - 1)
        feeds["bias"] = np.concatenate([seen, feeds["bias"]], -1)
        rivalry = parts.rivalry([texts[row][i] if i >= 0 else "" for row, i in places])
        slots, self._cache = self._heads.read(feeds, np.array(wanted), *rivalry)
        found = propose(parts, self._heads, texts, places, slots, max(self._doubt, MIN_CONFIDENCE))
        for line, proposals in zip(lines, found, strict=True):
            for start, end, _, confidence in proposals:
                if confidence >= self._doubt:
                    line.cells[start + (start < end)].column = None
        self._lines = dict(zip(sentences, lines, strict=True))
        return found

    def _revised(self, old: _Line | None, words: Words) -> _Line:
        subwords = self._parts.subwords
        if old is None:
            return _Line(
                0, words, [_Cell(subwords.opening), *self._new(words), _Cell(subwords.closing)]
            )
        cells = list(old.cells)
        for block in reversed(changed_blocks(old.words, words)):
            for cell in cells[max(block.start + 1 - NEAR, 0) : block.end + 1 + NEAR]:
                cell.column = None
            cells[block.start + 1 : block.end + 1] = self._new(block.words)
        return _Line(old.row, words, cells)

    def _new(self, words: Words) -> Iterator[_Cell]:
        return (_Cell(self._parts.subwords.pieces(word)) for word in words)
