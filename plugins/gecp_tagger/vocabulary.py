"""The words that a tagger can write. They are fixed when it is first trained."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
import torch
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist
from torch import Tensor

from gecp.plugin import Toolkit
from gecp_torch.subwords import Subwords

_FROM_DATA = 5000  # at most so many words come from the training edits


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

    def distances(self, words: Sequence[str]) -> Tensor:
        """For each word, how far each candidate's spelling is: from 0 to 3, and 4 for itself."""
        spellings = [self._spelling(word) for word in words]
        edits = cdist(
            spellings, self._spellings, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8
        )
        # In a short word, one changed letter is already another word.
        short = np.array([len(spelling) < 4 for spelling in spellings])[:, None]
        distances = np.minimum(edits + (short & (edits > 0)), 3)
        for row, word in enumerate(words):
            if word in self.index:
                distances[row, self.index[word]] = 4
        return torch.from_numpy(distances)
