"""Contractions: which ones exist, and where an apostrophe is certainly missing."""

from collections.abc import Sequence
from itertools import dropwhile

from gecp_en.guessing import following, previous
from gecp_en.inflection import forms, lemmas, match_case
from gecp_en.words import DETERMINERS

STEMS = frozenset({"ca", "wo", "sha", "ai"})
"""The stems of `can`, `will`, `shall` and `am` before `n't`. None of them is a word on its own."""
_PERSONS = "i you he she it we they".split()
HOSTS = {
    "n't": STEMS
    | {*"do does did is are was were has have had could would should must might need".split()}
    | {"ought", "dare"},
    "'m": {"i"},
    "'re": {*"you we they who what there where how why these those".split()},
    "'ve": {*"i you we they who what could would should must might may not n't".split()},
}
"""The words that each clitic can follow. `'s`, `'d` and `'ll` can follow any."""

_CERTAIN = {
    text.replace("'", "").lower(): text
    for text in [
        *(f"{host}n't" for host in sorted(HOSTS["n't"] - {"ca", "wo"})),
        *"I'm I've you're you've you'll you'd he's she's it'll we've they're they've they'll "
        "they'd that's that'll there's here's what's where's who's who've could've would've "
        "should've must've might've o'clock".split(),
    ]
}
AMBIGUOUS = {
    text.replace("'", "").lower(): text
    for text in "can't won't it's let's I'll I'd we're we'll we'd he'll she'll she'd".split()
}
"""Without its apostrophe, each of these is another word."""
_AFTER_IT_IS = "a an the been my your our their his her this that me because about like".split()
_DEGREES = "not so too very really just always never also quite still".split()
_BEFORE_CLAUSE = ("", ",", '"', *"but and because that think if when so".split())
_PLACES = "outside here now today".split()
_PREDICATIVES = "good bad fine great true wrong cold mine".split()
_AFTER_I_WILL = "be do go see call send tell try take get come give meet ask write never".split()
_BEFORE_NOUN = frozenset("a an the his her its my our their your of is was are were as".split())


def missing_apostrophes(words: Sequence[str]) -> dict[int, str]:
    """Return the correction of each word whose apostrophe is missing or misplaced, by position."""
    repairs = {}
    for at, word in enumerate(words):
        bare = word.lower().replace("'", "")
        if bare == "nt" and previous(words, at) in HOSTS["n't"]:  # as in `do nt`
            corrected = "n't"
        elif bare in _CERTAIN and not _is_name(words, at):
            corrected = _CERTAIN[bare]
        elif bare in AMBIGUOUS and (word.endswith("'nt") or _is_contraction(words, at)):
            corrected = AMBIGUOUS[bare]
        else:
            continue
        if corrected.lower() != word.lower():
            repairs[at] = match_case(corrected, word)
    return repairs


def _is_name(words: Sequence[str], at: int) -> bool:
    """Whether the word is part of a name, as in `IM`, `Charles Ive` or `Freiburg im Breisgau`."""
    word, before, after = words[at], words[at - 1] if at else "", "".join(words[at + 1 : at + 2])
    if word.isupper():
        return len(word) <= 3
    if word == "im":
        return before.istitle() and after.istitle()
    return not word[1:].islower() or (word in ("Hes", "Ive", "Shant") and before.istitle())


def _is_contraction(words: Sequence[str], at: int) -> bool:
    """Whether the context shows that an ambiguous word, such as `cant`, is a contraction."""
    word, before, after = words[at].lower(), previous(words, at), following(words, at)
    precedes_verb = after in ("be", "have", "do") or forms(after).get("VB") == after
    if word in ("cant", "wont"):
        is_verb = before in _PERSONS or precedes_verb or "ADV" in lemmas(after) or after in _PERSONS
        is_want = word == "wont" and (after == "to" or after in DETERMINERS)
        return is_verb and before not in _BEFORE_NOUN and not is_want
    if word == "its":
        return _is_it_is(before, [w.lower() for w in words[at + 1 : at + 5]])
    if word == "lets":
        return precedes_verb and before in ("", '"')
    if word in ("ill", "id") and words[at][0] == "I":
        verbs = ("like", "love", "rather", "prefer") if word == "id" else _AFTER_I_WILL
        return after in verbs
    return False


def _is_it_is(before: str, rest: list[str]) -> bool:
    """Whether `its` is not followed by a noun, and so cannot be a possessive."""
    if rest[:1] and rest[0] in _AFTER_IT_IS:
        return True
    head, after = [*dropwhile(_DEGREES.__contains__, rest), "", ""][:2]
    is_predicate = "ADJ" in lemmas(head) or forms(head).get("VBG") == head or head == "mine"
    has_degree = rest[:1] != [head]
    # `Its number.` and `its potential to grow` are possessives, and so is the end of a list.
    may_be_noun = head in ("own", "best") or ("NOUN" in lemmas(head) and head not in _PREDICATIVES)
    is_sure = has_degree or after in _PLACES or not (may_be_noun or before in ("and", ","))
    is_whole = is_predicate and is_sure and after in (*_PLACES, "", ".", "!", "?", "to", "that")
    return before in _BEFORE_CLAUSE and (is_whole or head in _AFTER_IT_IS)
