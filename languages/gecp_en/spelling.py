"""Finds the dictionary words that are closest to an unknown word."""

from collections import defaultdict
from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from gecp_en import dictionary, inflection, wordnet
from gecp_en.words import CLOSED_CLASS

MIN_LENGTH = 3  # letters. A shorter word is close to too many.
LONG = 6  # A word of N letters or more may have an edit distance of 2.


@lru_cache(maxsize=2048)
def respellings(word: str) -> dict[str, int]:
    """Return the closest words with their distances. A capitalised word is a name, and has none."""
    if len(word) < MIN_LENGTH or not (word.isascii() and word.isalpha() and word.islower()):
        return {}
    if inflection.is_word(word):
        return {}
    limit = 2 if len(word) >= LONG else 1
    sizes = range(len(word) - limit, len(word) + limit + 1)
    near = [other for size in sizes for other in _by_length().get(size, ())]
    hits = extract(word, near, scorer=OSA.distance, score_cutoff=limit, limit=None)
    return {} if hits and wordnet.has(word) else {new: int(distance) for new, distance, _ in hits}


@cache
def _by_length() -> dict[int, list[str]]:
    words = defaultdict(list)
    for word in sorted({*dictionary.words(), *CLOSED_CLASS}):
        if word.isalpha() and word.islower():
            words[len(word)].append(word)
    return words
