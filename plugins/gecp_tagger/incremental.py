"""Makes later rounds cheap: only uncertain words, and words near an edit, are encoded again.

Those words attend to the cached keys and values of the others. The result is close to that of
encoding the whole sentence but not the same, so only the int8 engine works this way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gecp.plugin import TokenEdit, changed_blocks
from gecp_engine import GAP, MASKED, Array, Words, encoder_positions, pack_rows
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.heads import GraphHeads
from gecp_tagger.proposals import MIN_CONFIDENCE, propose

NEAR = 2  # This many words on each side of an edit are encoded again.
NEAR_THRESHOLD = 0.25  # A proposal with this share of the threshold may reach it next round.


@dataclass
class _CachedWord:
    """A word as it was last encoded. The start and the end of a sentence count as words."""

    ids: Sequence[int]
    position: int = 0
    column: int | None = None
    """The column of the word's first subword in the cache, or None if it must be encoded again."""
    extents: Array | None = None


@dataclass
class _CachedSentence:
    row: int
    words: Words
    cells: list[_CachedWord]


class IncrementalTagger:
    """Tags one batch, round after round."""

    def __init__(self, codec: TaggerCodec, heads: GraphHeads, threshold: float) -> None:
        self._codec, self._heads, self._uncertain = codec, heads, NEAR_THRESHOLD * threshold
        self._lines: dict[int, _CachedSentence] = {}
        self._cache: dict[str, Array] = {}

    def __call__(self, sentences: dict[int, Words]) -> list[list[TokenEdit]]:
        """Return the proposed edits for the sentences that are still changing."""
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

        codec, texts, feeds = self._codec, [*sentences.values()], pack_rows(ids) | past
        feeds["positions"] = np.minimum(positions, encoder_positions(codec.backbone_config) - 1)
        feeds["bias"] = np.concatenate([seen, feeds["bias"]], -1)
        features = codec.slot_features([texts[row][i] if i >= 0 else "" for row, i in places])
        slots, cache = self._heads.read(feeds, np.array(wanted), *features)
        for (row, i), vector in zip(places, slots.extents, strict=True):
            lines[row].cells[i + 1].extents = vector
        extents = [np.array([cell.extents for cell in line.cells[:-1]]) for line in lines]
        lowest = max(self._uncertain, MIN_CONFIDENCE)
        proposed = propose(codec, self._heads.words, texts, extents, places, slots, lowest)
        if any(GAP in words for words in texts):  # The next round starts without the gaps.
            return proposed
        for line, proposals in zip(lines, proposed, strict=True):
            for edit in proposals:
                if edit.confidence >= self._uncertain:
                    line.cells[edit.start + (edit.start < edit.end)].column = None
        self._lines, self._cache = dict(zip(sentences, lines, strict=True)), cache
        return proposed

    def _revised(self, old: _CachedSentence | None, words: Words) -> _CachedSentence:
        subwords = self._codec.subwords
        if old is None:
            start, end = _CachedWord(subwords.opening), _CachedWord(subwords.closing)
            return _CachedSentence(0, words, [start, *self._new(words), end])
        cells = [*map(replace, old.cells)]
        for block in reversed(changed_blocks(old.words, words)):
            for cell in cells[max(block.start + 1 - NEAR, 0) : block.end + 1 + NEAR]:
                cell.column = None
            cells[block.start + 1 : block.end + 1] = self._new(block.words)
        return _CachedSentence(old.row, words, cells)

    def _new(self, words: Words) -> Iterator[_CachedWord]:
        return (_CachedWord(self._codec.subwords.pieces(word)) for word in words)
