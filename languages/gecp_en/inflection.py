"""The forms of English nouns, verbs and adjectives, from LemmInflect's dictionary."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from gecp.imports import without
from gecp_en.words import CLOSED_CLASS

TAGS = ("NN", "NNS", "VB", "VBZ", "VBD", "VBN", "VBG", "JJ", "JJR", "JJS")
"""Penn Treebank names: singular and plural; base, -s, past, participle and -ing; degrees."""


def inflect(word: str, tag: str) -> str | None:
    """That form of the word, in its case, or None if it has none."""
    form = forms(word.lower()).get(tag)
    return form and match_case(form, word)


def match_case(new: str, old: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() and old != "I" else new


@lru_cache(maxsize=100_000)
def lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """By part of speech, the dictionary forms of a lower-case word."""
    return dict(_dictionary().getAllLemmas(word)) if word.isalpha() else {}


@lru_cache(maxsize=100_000)
def forms(word: str) -> Mapping[str, str]:
    """By tag, the forms of a lower-case word."""
    found: dict[str, str] = {}
    for part in ("NOUN", "VERB", "ADJ") if word not in CLOSED_CLASS else ():
        for lemma in lemmas(word).get(part, ())[:1]:
            spellings = _dictionary().getAllInflections(lemma, part)
            found |= {tag: spelled[0] for tag, spelled in spellings.items() if tag in TAGS}
    if "VBD" in found:
        found.setdefault("VBN", found["VBD"])
    return found


def is_word(word: str) -> bool:
    return word in CLOSED_CLASS or bool(lemmas(word))


@cache
def _dictionary() -> Any:
    with without("spacy"):  # it would only add itself to spaCy, which imports torch
        import lemminflect

    return lemminflect
