"""The forms of English nouns, verbs and adjectives, from LemmInflect's dictionary."""

from collections.abc import Mapping
from functools import lru_cache

from gecp_en import dictionary
from gecp_en.words import CLOSED_CLASS

TAGS = ("NN", "NNS", "VB", "VBZ", "VBD", "VBN", "VBG", "JJ", "JJR", "JJS")
"""Penn Treebank names: singular and plural; base, -s, past, participle and -ing; degrees."""
_PARTS = {"NOUN": "N", "VERB": "V", "ADJ": "J"}  # with the first letter of their tags


def inflect(word: str, tag: str) -> str | None:
    """That form of the word, in its case, or None if it has none."""
    form = forms(word.lower()).get(tag)
    return form and match_case(form, word)


def match_case(new: str, old: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() and old != "I" else new


@lru_cache(maxsize=2048)
def lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """By part of speech, the dictionary forms of a lower-case word."""
    return dictionary.lemmas(word.lower()) if word.isalpha() else {}


@lru_cache(maxsize=2048)
def forms(word: str) -> Mapping[str, str]:
    """By tag, the forms of a lower-case word."""
    found: dict[str, str] = {}
    for part, initial in _PARTS.items() if word not in CLOSED_CLASS else ():
        for lemma in lemmas(word).get(part, ())[:1]:
            own = dictionary.inflections(lemma).items()
            found |= {tag: form for tag, form in own if tag in TAGS and tag[0] == initial}
    if "VBD" in found:
        found.setdefault("VBN", found["VBD"])
    return found


def is_word(word: str) -> bool:
    return word in CLOSED_CLASS or bool(lemmas(word))
