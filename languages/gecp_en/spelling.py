"""The dictionary's closest words to one that it lacks."""

from collections import defaultdict
from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from gecp_en import dictionary, inflection, wordnet
from gecp_en.words import CLOSED_CLASS

SHORTEST = 3  # letters. A shorter word is close to too many.
LONG = 6  # From so many letters on, a word may have two slips.


@lru_cache(maxsize=2048)
def respellings(word: str) -> dict[str, int]:
    """Capitals mark a name, so only a lower-case word has any."""
    if len(word) < SHORTEST or not (word.isascii() and word.isalpha() and word.islower()):
        return {}
    if inflection.is_word(word):
        return {}
    most = 2 if len(word) >= LONG else 1
    sizes = range(len(word) - most, len(word) + most + 1)
    near = [other for size in sizes for other in _by_length().get(size, ())]
    found = extract(word, near, scorer=OSA.distance, score_cutoff=most, limit=None)
    return {} if found and wordnet.has(word) else {new: int(slips) for new, slips, _ in found}


@cache
def _by_length() -> dict[int, list[str]]:
    words = defaultdict(list)
    for word in sorted({*dictionary.words(), *CLOSED_CLASS}):
        if word.isalpha() and word.islower():
            words[len(word)].append(word)
    return words
