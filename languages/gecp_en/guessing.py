"""Guesses a word's part of speech from the dictionary and its neighbours, without a tagger."""

from collections.abc import Sequence
from itertools import dropwhile

from gecp_en import words as lists
from gecp_en.inflection import forms, lemmas

Words = Sequence[str]

_SUBJECTS = frozenset("i you he she it we they who that which".split())
_ASKED_ABOUT = frozenset("i you he she it we they there".split())
_OPENERS = frozenset({"and", "but", "so", "then", "now", '"'})
_BEFORE_VERB = _SUBJECTS | lists.MODALS | lists.BE | {"to", "not", "n't", "has", "have", "had"}
_OBJECT_STARTS = lists.ARTICLES | {"it", "them", "him", "me", "us", "my", "your", "our", "their"}
_BEFORE_ADJECTIVE = lists.BE | {"very", "more", "most", "too", "so", "less", "feel", "seem"}


def previous(words: Words, at: int) -> str:
    return words[at - 1].lower() if at else ""


def following(words: Words, at: int) -> str:
    return words[at + 1].lower() if at + 1 < len(words) else ""


def is_verb(words: Words, at: int) -> bool:
    parts, before = lemmas(words[at].lower()), previous(words, at)
    if "VB" not in forms(words[at].lower()) or before in lists.DETERMINERS - _SUBJECTS:
        return False
    after_noun = "NOUN" in lemmas(before) and "ADJ" not in lemmas(before)
    return "NOUN" not in parts or before in _BEFORE_VERB or after_noun or before.endswith("ly")


def is_noun(words: Words, at: int) -> bool:
    word = words[at]
    return word.islower() and "NN" in forms(word) and not is_verb(words, at)


def part_of_speech(words: Words, at: int) -> str | None:
    """Return NOUN, VERB, ADJ or ADV, or None for a closed-class or unknown word."""
    word, before, after = words[at].lower(), previous(words, at), following(words, at)
    parts = {} if word in lists.CLOSED_CLASS else lemmas(word)
    precedes_noun = "NOUN" in lemmas(after) and after not in lists.CLOSED_CLASS
    has_role = before in lists.MODALS | lists.PRONOUNS | {"to"} or after in _OBJECT_STARTS
    if "VERB" in parts and has_role and before not in lists.DETERMINERS:
        return "VERB"
    modifies = precedes_noun and ("ADV" not in parts or before in lists.DETERMINERS)
    if "ADJ" in parts and (modifies or before in _BEFORE_ADJECTIVE):
        return "ADJ"
    if "VERB" in parts and is_verb(words, at) and (before in _BEFORE_VERB or "NOUN" not in parts):
        return "VERB"
    return next((part for part in ("NOUN", "ADV", "ADJ", "VERB") if part in parts), None)


def is_question(words: Words) -> bool:
    """Whether the first clause or the last has the word order of a question."""
    last = max((at + 1 for at, word in enumerate(words) if word in (",", ";", ":")), default=0)
    for start in (0, last):
        clause = [*dropwhile(_OPENERS.__contains__, map(str.lower, words[start:])), "", "", ""]
        first, rest = clause[0], set(clause[1:3])
        if first in lists.WH_WORDS and (start == 0 or first not in ("who", "which")):
            if not rest.isdisjoint(lists.AUXILIARIES):
                return True
        elif first in lists.AUXILIARIES - {"'s"}:
            # `Have a seat` is an order, and after a comma a verb may go on with its sentence.
            needs_pronoun = start > 0 or first in ("do", "have")
            if not (needs_pronoun and rest.isdisjoint(_ASKED_ABOUT)):
                return True
    return False
