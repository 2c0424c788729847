"""Synthetic errors of English learners and typists."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from random import Random

from gecp.plugin import NoiseRule, TokenEdit
from gecp_en import words as lists
from gecp_en.guessing import is_noun, is_verb, previous
from gecp_en.inflection import forms, is_word, match_case

Words = Sequence[str]
Corrupt = Callable[[Words, int, Random], TokenEdit | None]

_VOWELS = "aeiou"
_SOUND_ALIKE = [
    pair.split(">")
    for pair in "ie>ei ei>ie ea>ee ee>ea ance>ence ence>ance ent>ant ant>ent ph>f ck>k tion>sion "
    "ous>us ful>full ely>ly able>ible ite>ate ou>o wh>w au>a sc>s".split()
]


def _replace(words: Words, at: int, new: str) -> TokenEdit:
    return TokenEdit(at, at + 1, (match_case(new, words[at]),))


def _drop(words: Words, at: int) -> TokenEdit:
    if at == 0 and len(words) > 1:  # the next word now starts the sentence
        return TokenEdit(0, 2, (match_case(words[1], words[0]),))
    return TokenEdit(at, at + 1, ())


def _swapping(table: Mapping[str, Sequence[str]]) -> Corrupt:
    def corrupt(words: Words, at: int, rng: Random) -> TokenEdit | None:
        errors = table.get(words[at].lower())
        return _replace(words, at, rng.choice(errors)) if errors else None

    return corrupt


def _dropping(candidates: Collection[str]) -> Corrupt:
    return lambda words, at, _: _drop(words, at) if words[at].lower() in candidates else None


def _reinflecting(fits: Callable[[Words, int], bool], errors: Mapping[str, str]) -> Corrupt:
    def corrupt(words: Words, at: int, rng: Random) -> TokenEdit | None:
        known = forms(words[at].lower())
        tags = [tag for tag in errors if known.get(tag) == words[at].lower()]
        if not tags or not fits(words, at):
            return None
        wrong = known.get(rng.choice(errors[tags[0]].split()))
        return _replace(words, at, wrong) if wrong else None

    return corrupt


def _wrong_plural(words: Words, at: int, rng: Random) -> TokenEdit | None:
    return _replace(words, at, words[at] + "s") if words[at] in lists.UNCOUNTABLE else None


def _regular_past(words: Words, at: int, rng: Random) -> TokenEdit | None:
    known = forms(words[at])
    if known.get("VBD") != words[at] or words[at].endswith("ed") or not is_verb(words, at):
        return None
    base = known["VB"]
    regular = base.removesuffix("e") + "ed"
    return None if base in ("be", "have", "do") else _replace(words, at, regular)


def _extra_article(words: Words, at: int, rng: Random) -> TokenEdit | None:
    before = previous(words, at)
    starts_phrase = before in lists.PREPOSITIONS or (at > 0 and is_verb(words, at - 1))
    if not starts_phrase or not (is_noun(words, at) or (words[at].istitle() and words[at] != "I")):
        return None
    return TokenEdit(at, at, (rng.choice(["the", "the", "a"]),))


def _extra_preposition(words: Words, at: int, rng: Random) -> TokenEdit | None:
    if previous(words, at) in lists.MODALS and is_verb(words, at):
        return TokenEdit(at, at, ("to",))
    is_object = words[at] in lists.DETERMINERS | {"me", "him", "us", "them", "home"}
    if at and is_object and is_verb(words, at - 1) and previous(words, at) not in lists.BE:
        return TokenEdit(at, at, (rng.choice(["to", "about", "of", "for", "with", "in"]),))
    return None


def _misspell(words: Words, at: int, rng: Random) -> TokenEdit | None:
    word = words[at]
    if len(word) < 3 or not (word.isalpha() and word.islower()) or rng.random() > len(word) / 8:
        return None
    i = rng.randrange(1, len(word) - 1)
    errors = [word.replace(right, wrong, 1) for right, wrong in _SOUND_ALIKE if right in word[1:]]
    errors += [re.sub(r"(.)\1", r"\1", word, count=1)] * 2
    errors += [word[:i] + word[i + 1 :], word[:i] + word[i + 1] + word[i] + word[i + 2 :]]
    letter = rng.choice(_VOWELS) if word[i] in _VOWELS else 2 * word[i]
    error = rng.choice([*errors, word[:i] + letter + word[i + 1 :]])
    return None if is_word(error) else _replace(words, at, error)


def _lose_capital(words: Words, at: int, rng: Random) -> TokenEdit | None:
    return TokenEdit(at, at + 1, (words[at].lower(),)) if words[at].istitle() else None


def _lose_apostrophe(words: Words, at: int, rng: Random) -> TokenEdit | None:
    if at and words[at] in ("n't", "'s", "'m"):
        return TokenEdit(at - 1, at + 1, (words[at - 1] + words[at].replace("'", ""),))
    return None


def _lose_comma(words: Words, at: int, rng: Random) -> TokenEdit | None:
    """Drop a comma only where it is required: after an opening phrase, and before `which`."""
    opens = at < 3 or words[0].lower() in lists.CONJUNCTIONS
    is_needed = words[at] == "," and (opens or "which" in words[at : at + 2])
    return _drop(words, at) if is_needed else None


def _repeat(words: Words, at: int, rng: Random) -> TokenEdit | None:
    return TokenEdit(at, at, (words[at],)) if words[at] in lists.CLOSED_CLASS else None


def _swap(words: Words, at: int, rng: Random) -> TokenEdit | None:
    pair = words[at : at + 2]
    if len(pair) == 2 and all(word.isalpha() and word.islower() for word in pair):
        return TokenEdit(at, at + 2, (pair[1], pair[0]))
    return None


_VERB_ERRORS = {"VBG": "VB", "VBN": "VB VB VBD VBG", "VBD": "VB VBN", "VB": "VBG VBD"}

RULES = (
    NoiseRule("agreement", 9, _swapping(lists.AGREEMENT)),
    NoiseRule("verb agreement", 12, _reinflecting(is_verb, {"VBZ": "VB", "VB": "VBZ"})),
    NoiseRule("verb form", 11, _reinflecting(is_verb, _VERB_ERRORS)),
    NoiseRule("regular past", 2, _regular_past),
    NoiseRule("missing auxiliary", 3, _dropping(lists.BE | {"has", "have", "it"})),
    NoiseRule("singular for plural", 6, _reinflecting(is_noun, {"NNS": "NN"})),
    NoiseRule("plural for singular", 3, _reinflecting(is_noun, {"NN": "NNS"})),
    NoiseRule("uncountable plural", 3, _wrong_plural),
    NoiseRule("missing article", 8, _dropping(lists.ARTICLES)),
    NoiseRule("wrong article", 4, _swapping({"a": ["an"], "an": ["a"]})),
    NoiseRule("extra article", 3, _extra_article),
    NoiseRule("wrong preposition", 8, _swapping(lists.PREPOSITION_ERRORS)),
    NoiseRule("missing preposition", 4, _dropping({"to", "of", "for", "at", "in", "on", "with"})),
    NoiseRule("extra preposition", 3, _extra_preposition),
    NoiseRule("spelling", 9, _misspell),
    NoiseRule("confused word", 6, _swapping(lists.CONFUSED)),
    NoiseRule("capital", 3, _lose_capital),
    NoiseRule("apostrophe", 2, _lose_apostrophe),
    NoiseRule("comma", 3, _lose_comma),
    NoiseRule("repeated word", 1, _repeat),
    NoiseRule("word order", 2, _swap),
)
