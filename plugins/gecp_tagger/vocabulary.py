"""The words that a tagger can write. They are fixed when it is first trained."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

COMMON_WORDS = 4000  # The masked-LM margin is taken over this many of the commonest words.
UNRELATED = 3  # Nearly every candidate has this distance.
_MAX_CACHED = 4000  # The distances of this many words are cached.

_Near = tuple[NDArray[np.int32], NDArray[np.uint8]]
"""The candidates that are not unrelated to a word, and their distances."""


class Vocabulary:
    def __init__(self, words: Sequence[str], spelling: Callable[[str], str]) -> None:
        self.words = list(words)
        self.index = {word: number for number, word in enumerate(words)}
        self._spelling = spelling
        self._spellings = [spelling(word) for word in words]
        self._near: dict[int | None, dict[str, _Near]] = {}

    def distances(self, words: Sequence[str], size: int | None = None) -> NDArray[np.uint8]:
        """Return, for each word, the spelling distance to each of the first `size` candidates.
        It runs from 0 to 3, and is 4 for the word itself."""
        others, known = self._spellings[:size], self._near.setdefault(size, {})
        near = {word: known.get(word) for word in words}
        if new := [word for word, entry in near.items() if entry is None]:
            if len(known) > _MAX_CACHED:
                known.clear()
            measured = dict(zip(new, self._measure(new, others), strict=True))
            known |= measured
            near |= measured
        rows = np.full((len(words), len(others)), UNRELATED, np.uint8)
        for row, entry in zip(rows, map(near.get, words), strict=True):
            assert entry
            row[entry[0]] = entry[1]
        return rows

    def _measure(self, words: Sequence[str], others: Sequence[str]) -> Iterator[_Near]:
        spellings = [*map(self._spelling, words)]
        edits = cdist(spellings, others, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8)
        for word, spelling, row in zip(words, spellings, edits, strict=True):
            if len(spelling) < 4:  # In a short word, one changed letter is already another word.
                row += (row > 0) & (row < UNRELATED)
            if self.index.get(word, len(others)) < len(others):
                row[self.index[word]] = UNRELATED + 1
            places = np.flatnonzero(row != UNRELATED).astype(np.int32)
            yield places, row[places]


def related_places(distances: NDArray[np.uint8]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the row and column of each distance other than `UNRELATED`, and those distances."""
    flat = np.flatnonzero(distances != UNRELATED)
    places = np.stack(np.divmod(flat, distances.shape[1]), 1)
    return places, distances.ravel()[flat].astype(np.int64)
