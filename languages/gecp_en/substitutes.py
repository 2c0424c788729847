"""Finds the words that an attack can substitute for a word, in its inflection and case."""

from collections.abc import Sequence

from gecp_en import dictionary, wordnet
from gecp_en.guessing import part_of_speech, previous
from gecp_en.inflection import TAG_INITIALS, forms, is_word, lemmas, match_case
from gecp_en.words import BE, CLOSED_CLASS, PRIMARY_VERBS

_HAVE = {"has", "have", "had", "'ve"}


def related(relation: str, tokens: Sequence[str], start: int, end: int) -> list[str]:
    word, part = tokens[start].lower(), part_of_speech(tokens, start)
    if not part or _is_name(tokens, start):
        return []
    if relation == "slip":
        others = (form for tag, form in forms(word).items() if tag[0] == TAG_INITIALS.get(part))
        return [match_case(form, tokens[start]) for form in dict.fromkeys(others) if form != word]
    if word in PRIMARY_VERBS:
        return []
    candidates = wordnet.related(relation, lemmas(word)[part][0], part)
    return [new for lemma in candidates if (new := refit(lemma, tokens, start))]


def refit(new: str, tokens: Sequence[str], at: int) -> str | None:
    """Return `new` in the inflection of the token at `at`, or None if it has no such form."""
    word, part = tokens[at].lower(), part_of_speech(tokens, at)
    if _is_name(tokens, at):
        return None
    if part and is_word(new):
        if part not in lemmas(new) or new in CLOSED_CLASS:
            return None
        if tag := _tag(tokens, at, part):
            by_tag = dictionary.inflections(lemmas(new)[part][0])
            new = by_tag.get(tag) or (by_tag.get("VBD", "") if tag == "VBN" else "")
    elif part and word not in lemmas(word)[part]:
        return None  # an inflected word, and a substitute whose forms are unknown
    before = previous(tokens, at)
    if not new or (before in ("a", "an") and (new[0] in "aeiou") != (word[0] in "aeiou")):
        return None  # The article would become a second mistake.
    return match_case(new, tokens[at])


def _tag(tokens: Sequence[str], at: int, part: str) -> str | None:
    word = tokens[at].lower()
    by_tag = dictionary.inflections(lemmas(word)[part][0])
    by_tag.setdefault("VBN", by_tag.get("VBD", ""))
    tags = [tag for tag in by_tag if by_tag[tag] == word and tag[0] == TAG_INITIALS.get(part)]
    follows_auxiliary = any(w.lower() in BE | _HAVE for w in tokens[max(at - 2, 0) : at])
    return "VBN" if "VBN" in tags and follows_auxiliary else next(iter(tags), None)


def _is_name(tokens: Sequence[str], at: int) -> bool:
    return at > 0 and tokens[at] != tokens[at].lower()
