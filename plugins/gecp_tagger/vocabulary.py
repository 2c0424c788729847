"""The words that a tagger can write. They are fixed when it is first trained."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import torch
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist
from torch import Tensor

from gecp.plugin import Toolkit
from gecp_torch.subwords import Subwords

_FROM_DATA = 5000  # at most so many words come from the training edits
_RIVALS = 4000


class Vocabulary:
    def __init__(self, words: Sequence[str], spelling: Callable[[str], str]) -> None:
        self.words = list(words)
        self.index = {word: number for number, word in enumerate(words)}
        self._spelling = spelling
        self._spellings = [spelling(word) for word in words]
        self._row = lru_cache(maxsize=10_000)(self._measure)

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

    def distances(self, words: Sequence[str]) -> Tensor:
        """For each word, how far each candidate's spelling is: from 0 to 3, and 4 for itself."""
        return torch.from_numpy(np.stack([self._row(word, len(self.words)) for word in words]))

    def rival_distances(self, words: Sequence[str]) -> Tensor:
        """The same, for the first candidates only. They are the common ones."""
        return torch.from_numpy(np.stack([self._row(word, _RIVALS) for word in words]))

    def _measure(self, word: str, size: int) -> NDArray[np.uint8]:
        spelling, others = self._spelling(word), self._spellings[:size]
        edits = cdist([spelling], others, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8)[0]
        # In a short word, one changed letter is already another word.
        row: NDArray[np.uint8] = np.minimum(edits + ((edits > 0) & (len(spelling) < 4)), 3)
        if self.index.get(word, size) < size:
            row[self.index[word]] = 4
        return row
