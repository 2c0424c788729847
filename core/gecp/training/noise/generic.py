"""The language-independent noise of the CSA and ESD+ESC papers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random

from gecp.text.edits import TokenEdit

MASK = "*"  # The mask is plain text, so that every architecture and every file can hold it.
_DIRECT = {"mask": 0.5, "delete": 0.15, "insert": 0.15, "keep": 0.2}


class _Unigrams:
    def __init__(self, words: Iterable[str]) -> None:
        counts = Counter(words)
        self._words, self._weights = list(counts), list(accumulate(counts.values()))

    def draw(self, rng: Random) -> str:
        return rng.choices(self._words, cum_weights=self._weights)[0]


class DirectNoise:
    """The direct noise of Kiyono et al. (2019), with the shares in section 5.1 of the CSA paper."""

    def __init__(self, words: Iterable[str]) -> None:
        self._unigrams = _Unigrams(words)

    def make(self, words: Sequence[str], rng: Random) -> list[TokenEdit]:
        edits = []
        actions = rng.choices(list(_DIRECT), list(_DIRECT.values()), k=len(words))
        for i, action in enumerate(actions):
            if action == "insert":
                edits.append(TokenEdit(i + 1, i + 1, (self._unigrams.draw(rng),)))
            elif action != "keep":
                edits.append(TokenEdit(i, i + 1, (MASK,) if action == "mask" else ()))
        return edits


class Corruption:
    """The noise in Appendix A of the ESD+ESC paper: insert, delete, replace, or swap neighbours."""

    def __init__(self, words: Iterable[str], rate: float | None) -> None:
        self._unigrams = _Unigrams(words)
        self._rate = 0.1 if rate is None else rate

    def make(self, words: Sequence[str], rng: Random) -> list[TokenEdit]:
        edits: list[TokenEdit] = []
        for i in range(len(words)):
            if (not edits or edits[-1].end <= i) and rng.random() < self._rate:
                other, swapped = (self._unigrams.draw(rng),), tuple(words[i : i + 2])[::-1]
                choices = (i, other), (i + 1, ()), (i + 1, other), (i + len(swapped), swapped)
                edits.append(TokenEdit(i, *rng.choice(choices)))
        return edits
