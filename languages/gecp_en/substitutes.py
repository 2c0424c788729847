"""Words that an attack can put in another's place, in its form and its case."""

from collections.abc import Sequence

from gecp_en import dictionary, wordnet
from gecp_en.guessing import part_of_speech
from gecp_en.inflection import forms, is_word, lemmas, match_case
from gecp_en.words import BE, CLOSED_CLASS

_INITIALS = {"NOUN": "N", "VERB": "V", "ADJ": "J"}  # of their Penn Treebank tags
_AUXILIARIES = BE | {"do", "does", "did", "has", "have", "had"}
_HAVE = {"has", "have", "had", "'ve"}


def related(relation: str, words: Sequence[str], at: int) -> list[str]:
    word, part = words[at].lower(), part_of_speech(words, at)
    if not part or _is_name(words, at):
        return []
    if relation == "slip":
        others = (form for tag, form in forms(word).items() if tag[0] == _INITIALS.get(part))
        return [match_case(form, words[at]) for form in dict.fromkeys(others) if form != word]
    if word in _AUXILIARIES:
        return []
    found = wordnet.related(relation, lemmas(word)[part][0], part)
    return [new for lemma in found if (new := refit(lemma, words, at))]


def refit(new: str, words: Sequence[str], at: int) -> str | None:
    """`new` in the form of the word at that place, or None if it has no such form."""
    word, part = words[at].lower(), part_of_speech(words, at)
    if _is_name(words, at):
        return None
    if part and is_word(new):
        if part not in lemmas(new) or new in CLOSED_CLASS:
            return None
        if tag := _tag(words, at, part):
            own = dictionary.inflections(lemmas(new)[part][0])
            new = own.get(tag) or (own.get("VBD", "") if tag == "VBN" else "")
    elif part and word not in lemmas(word)[part]:
        return None  # an inflected word, and a substitute whose forms are unknown
    before = words[at - 1].lower() if at else ""
    if not new or (before in ("a", "an") and (new[0] in "aeiou") != (word[0] in "aeiou")):
        return None  # The article would become a second mistake.
    return match_case(new, words[at])


def _tag(words: Sequence[str], at: int, part: str) -> str | None:
    word = words[at].lower()
    own = dictionary.inflections(lemmas(word)[part][0])
    own.setdefault("VBN", own.get("VBD", ""))
    tags = [tag for tag, form in own.items() if form == word and tag[0] == _INITIALS.get(part)]
    follows_auxiliary = any(w.lower() in BE | _HAVE for w in words[max(at - 2, 0) : at])
    return "VBN" if "VBN" in tags and follows_auxiliary else next(iter(tags), None)


def _is_name(words: Sequence[str], at: int) -> bool:
    return at > 0 and words[at] != words[at].lower()
