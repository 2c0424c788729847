"""Changes of a word's form. A tagger learns each once, for all the words that it fits."""

from collections.abc import Callable
from functools import partial

# Pairs of endings that writers confuse: cases, the vocative, and agreement.
_ENDINGS = "а:у я:ю а:о о:е у:і а:и :е :а :у :ів ий:ій ий:а ий:і ий:ого є:ють ться:тся"
_STEM = 3  # letters, at least
# For the sake of sound, a word may begin with either of a pair, depending on its neighbours.
_FIRST_LETTERS = str.maketrans("увУВійІЙ", "вуВУйіЙІ")


def euphony(word: str) -> str | None:
    other = word[:1].translate(_FIRST_LETTERS) + word[1:]
    return other if other != word and word[1:2] not in tuple("аеєиіїоуюя") else None


def with_ending(old: str, new: str, word: str) -> str | None:
    stem = word.removesuffix(old)
    return stem + new if word.endswith(old) and len(stem) >= _STEM and stem.isalpha() else None


def other_forms(word: str) -> list[str]:
    """Forms that a writer might use by mistake. An added ending too often gives no word."""
    found = (with_ending(old, new, word) for old, new in _CHANGES if old and new)
    return [form for form in (euphony(word), *found) if form]


_PAIRS = [pair.split(":") for pair in _ENDINGS.split()]
_CHANGES = [change for one, other in _PAIRS for change in ((one, other), (other, one))]

TRANSFORMS: dict[str, Callable[[str], str | None]] = {
    "euphony": euphony,
    "проєкт": lambda word: word.replace("роек", "роєк"),  # the spelling of 2019
    **{f"{old}>{new}": partial(with_ending, old, new) for old, new in _CHANGES},
}
