"""Detects edits that leave a non-word, half of a correction, or the opposite meaning."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product

from gecp.plugin import TokenEdit
from gecp_en import inflection, wordnet
from gecp_en.contractions import AMBIGUOUS, HOSTS, STEMS
from gecp_en.tokenizer import ABBREVIATIONS, CLITIC, EnglishTokenizer
from gecp_en.words import AUXILIARIES, CLOSED_CLASS, PRONOUNS

NEGATIONS = (
    r"n't\b|\b(?:nt|not|no|never|none|nobody|nothing|nowhere|neither|nor|without|hardly|cannot"
    r"|(?:ca|wo|do|does|did|is|are|was|were|has|have|had|could|would|should)nt)\b"
)
_NEGATIVE_PREFIXES = "un", "in", "im", "il", "ir", "dis", "non"
_UNCLEAR_SOUNDS = "eu", "one", "onc", "u", "h"  # `a` or `an` cannot be told from these letters
_NEVER_NAMES = CLOSED_CLASS - {"i", "may", "will", "a"}
_MAY_DOUBLE = frozenset({"had", "that", "very", "so"})


def damages(words: Sequence[str], edit: TokenEdit) -> bool:
    left = _split(words[max(edit.start - 1, 0) : edit.start])[-1:] or [""]
    right = _split(words[edit.end : edit.end + 1])[:1] or [""]
    old, new = _split(words[edit.start : edit.end]), _split(edit.words)
    before, after = ([word.lower() for word in (*left, *middle, *right)] for middle in (old, new))
    return (
        bool(Counter(_impossible_pairs(after)) - Counter(_impossible_pairs(before)))
        or _stray_capitals([*left, *new, *right]) > _stray_capitals([*left, *old, *right])
        or _writes_non_word(old, new)
        or _is_half_respaced(before, after)
        or _loses_only_verb(before, after)
    )


def swaps_for_opposite(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether a word gains or loses a negative affix, as `possible` does to be `impossible`."""
    old, new = ({word.lower() for word in side} for side in (before, after))
    pairs = (sorted(pair, key=len) for pair in product(old - new, new - old))
    return any(
        len(short) > 3 and (long.removesuffix(short) in _NEGATIVE_PREFIXES or _is_less(short, long))
        for short, long in pairs
    )


def _is_less(one: str, other: str) -> bool:
    return other.endswith("less") and other.removesuffix("less") == one.removesuffix("ful")


@lru_cache(maxsize=2048)
def is_known(word: str) -> bool:
    """Whether a lower-case word is in a dictionary. WordNet's shortest entries are codes."""
    if inflection.is_word(word) or word in {"ok", "oh", "hi", "etc", "tv", *ABBREVIATIONS}:
        return True
    return len(word) > 2 and any(map(wordnet.has, {word, word.removesuffix("s")}))


def _split(words: Sequence[str]) -> list[str]:
    """Tokenize again, since another tokenizer may have left clitics and punctuation attached."""
    return [token.text for token in EnglishTokenizer().tokenize(" ".join(words))]


def _impossible_pairs(words: Sequence[str]) -> Iterator[str]:
    """Yield the kind of violation for each bigram that English never has."""
    for left, right in pairwise(words):
        if CLITIC.fullmatch(right):
            is_free = left[-1:].isalnum() and not CLITIC.fullmatch(left)
            if not (left in HOSTS[right] if right in HOSTS else is_free):
                yield "clitic"
        if left in STEMS and right != "n't":
            yield "stem"
        if left == right and left.isalpha() and left not in _MAY_DOUBLE:
            yield "double"
        is_clear = len(right) > 3 and right.isalpha() and not right.startswith(_UNCLEAR_SOUNDS)
        if is_clear and left == ("a" if right[0] in "aeio" else "an"):
            yield "article"


def _stray_capitals(words: Sequence[str]) -> int:
    """Count the function words that are capitalised in the middle of a sentence."""
    return sum(
        (left.isalpha() or left == ",") and right.istitle() and right.lower() in _NEVER_NAMES
        for left, right in pairwise(words)
    )


def _writes_non_word(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the edit adds an unknown word, other than in place of another unknown word."""

    def unknown(words: Sequence[str]) -> list[str]:
        spelt = (word for word in words if word.replace("'", "").isalpha())
        whole = (word for word in spelt if not (CLITIC.fullmatch(word) or word.lower() in STEMS))
        return [word for word in whole if not is_known(word.lower())]

    kept = {word.lower() for word in old}
    added = [word for word in unknown(new) if word.lower() not in kept]
    return len(added) > sum(word.islower() for word in unknown(old)) if added else False


def _loses_only_verb(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether `It's a problem` becomes `It a problem`. In `I'm agree`, another verb remains."""
    if len(after) != 2 or before[1:-1] not in (["'s"], ["'m"], ["'re"]):
        return False
    parts = inflection.lemmas(after[1])
    has_verb = after[1] in AUXILIARIES or ("VERB" in parts and not after[1].endswith("ing"))
    is_pronoun = after[0] in PRONOUNS | {"that", "there"}
    return is_pronoun and not (has_verb or parts.keys() == {"ADV"})


def _is_half_respaced(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the edit makes half of a split or a join, such as `alot` to `a` or `its` to `it`.

    `every day` to `everyday day` is another. Both arguments include one token of context on each
    side.
    """
    if len(before) != 3 or len(after) != 3:
        return False
    (left, old, right), new = before, after[1]
    if old != new and new in (left + old, old + right):
        return True
    if old in AMBIGUOUS and old != "lets":
        return new == AMBIGUOUS[old].lower().partition("'")[0]
    rest = old.removeprefix(new) if old.startswith(new) else old.removesuffix(new)
    return rest != old and old.isalpha() and inflection.is_word(rest) and not is_known(old)
