"""The words that a tagger can write. They are fixed when it is first trained."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from gecp.plugin import Toolkit
from gecp_engine.subwords import Subwords

_FROM_DATA = 5000  # at most so many words come from the training edits
RIVALS = 4000  # The first words, which are the common ones, are rivals to every word.


class Vocabulary:
    def __init__(self, words: Sequence[str], spelling: Callable[[str], str]) -> None:
        self.words = list(words)
        self.index = {word: number for number, word in enumerate(words)}
        self._spelling = spelling
        self._spellings = [spelling(word) for word in words]

    @classmethod
    def build(
        cls, written: Counter[str], subwords: Subwords, kit: Toolkit, size: int
    ) -> "Vocabulary":
        """The words that the training edits write, commonest first; then the backbone's own."""
        learned = (word for word, _ in written.most_common(_FROM_DATA) if subwords.knows(word))
        pretrained = (
            word
            for word in subwords.whole_words()
            if word.isalpha() and kit.language.can_write(word) and kit.words(word) == [word]
        )
        words = dict.fromkeys([*learned, *islice(pretrained, size)])
        return cls(list(words)[:size], kit.language.spelling)

    def distances(self, words: Sequence[str], size: int | None = None) -> NDArray[np.uint8]:
        """For each word, how far the spelling of each of the first `size` candidates is: from 0
        to 3, and 4 for the word itself."""
        rows = {word: row for row, word in enumerate(dict.fromkeys(words))}
        spellings, others = [*map(self._spelling, rows)], self._spellings[:size]
        edits = cdist(spellings, others, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8)
        # In a short word, one changed letter is already another word.
        is_short = np.array([[len(spelling) < 4] for spelling in spellings])
        edits += (edits > 0) & (edits < 3) & is_short
        for word, row in rows.items():
            if self.index.get(word, len(others)) < len(others):
                edits[row, self.index[word]] = 4
        return np.take(edits, [rows[word] for word in words], 0)
