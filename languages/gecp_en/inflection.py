"""The forms of English nouns, verbs and adjectives, from LemmInflect's dictionary."""

from collections.abc import Mapping
from functools import lru_cache

from gecp_en import dictionary
from gecp_en.words import CLOSED_CLASS

TAGS = ("NN", "NNS", "VB", "VBZ", "VBD", "VBN", "VBG", "JJ", "JJR", "JJS")
"""Penn Treebank names: singular and plural; base, -s, past, participle and -ing; degrees."""
TAG_INITIALS = {"NOUN": "N", "VERB": "V", "ADJ": "J"}


def inflect(word: str, tag: str) -> str | None:
    """Return the word's form for a tag, in the word's case, or None if it has no such form."""
    form = forms(word.lower()).get(tag)
    return form and match_case(form, word)


def match_case(new: str, old: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() and old != "I" else new


@lru_cache(maxsize=2048)
def lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """Return the lemmas of a lower-case word, by part of speech."""
    return dictionary.lemmas(word.lower()) if word.isalpha() else {}


def all_lemmas(word: str) -> list[str]:
    """Return the lemmas of a lower-case word in all its parts of speech."""
    return [lemma for group in lemmas(word).values() for lemma in group]


@lru_cache(maxsize=2048)
def forms(word: str) -> Mapping[str, str]:
    """Return the inflections of a lower-case word, by tag."""
    by_tag: dict[str, str] = {}
    for part, initial in TAG_INITIALS.items() if word not in CLOSED_CLASS else ():
        for lemma in lemmas(word).get(part, ())[:1]:
            inflections = dictionary.inflections(lemma).items()
            by_tag |= {tag: form for tag, form in inflections if tag in TAGS and tag[0] == initial}
    if "VBD" in by_tag:
        by_tag.setdefault("VBN", by_tag["VBD"])
    return by_tag


def is_word(word: str) -> bool:
    return word in CLOSED_CLASS or bool(lemmas(word))
