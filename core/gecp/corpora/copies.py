"""Finds exact and near copies among sentences, in time that grows linearly with their number."""

from heapq import nsmallest
from zlib import crc32

import regex
from rapidfuzz.distance import Indel

NEAR = 0.85
"""Two sentences are near copies if this share of their letters and digits is in common."""
_KEYS = 6  # A sentence is filed under this many of its trigrams: those with the lowest hashes.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\W\p{Han}]+")


def plain_words(text: str) -> list[str]:
    """Return the words without case and punctuation. In Chinese, each character is a word."""
    return _WORD.findall(text.casefold())


class CopyIndex:
    """Holds sentences by number. A sentence is compared only with the latest one under each of its
    keys, so a search can miss a near copy, but never an exact one."""

    def __init__(self) -> None:
        self._letters: list[str] = []
        self._exact: dict[str, int] = {}
        self._by_key: dict[int, int] = {}

    def add(self, text: str) -> set[int]:
        """File a sentence, and return the numbers of earlier copies of it."""
        letters, keys = _describe(text)
        copies, number = self._find(letters, keys), len(self._letters)
        self._letters.append(letters)
        self._exact[letters] = number
        self._by_key.update(dict.fromkeys(keys, number))
        return copies

    def has_copy(self, text: str) -> bool:
        return bool(self._find(*_describe(text)))

    def _find(self, letters: str, keys: list[int]) -> set[int]:
        known = {self._exact.get(letters), *map(self._by_key.get, keys)}
        return {
            number
            for number in known
            if number is not None
            and Indel.normalized_similarity(letters, self._letters[number]) >= NEAR
        }


def _describe(text: str) -> tuple[str, list[int]]:
    words = plain_words(text)
    trigrams = {crc32(" ".join(words[n : n + 3]).encode()) for n in range(len(words) - 2)}
    return "".join(words), nsmallest(_KEYS, trigrams)
