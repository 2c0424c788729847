"""Synthetic errors in whole words and phrases, as learners of Chinese make them.

Words and their parts of speech come from jieba's dictionary, whose tags begin with `n` for a noun,
`v` for a verb, `a` for an adjective, `r` for a pronoun, `t` for a time, `f` for a locative, `d` for
an adverb, and `m` or `q` for a number or a measure word.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from gecp.plugin import NoiseRule, TokenEdit
from gecp_zh import lexicon

_PARTICLES = frozenset("的 了 着 过 地 得 们".split())
_LOCATIVES = frozenset("上 里 中 下 内 时 后 时候 方面 以后 之间 来说".split())
_LINKS = frozenset(
    "是 有 在 到 会 要 能 可以 应该 都 就 也 还 才 却 很 对 给 把 被 和 跟 从 让 向 为 用 来 去 "
    "出 起来 出来 下去 因为 但是 而且 如果 已经 一些 这个 这些 觉得 进行 需要 能够 成为".split()
)
_ADVERBS = frozenset(
    "也 都 就 才 还 又 再 只 不 一起 已经 常常 经常 一直 一定 终于 突然 马上 总是 真的 越来越 "
    "应该 可以 能 会 要 好好 第一次 特别 非常 更 最 多 先 却 到底 几乎 渐渐 慢慢".split()
)
_PREPOSITIONS = frozenset("在 对 给 跟 和 从 向 用 为 比 把 离 往".split())
_MEASURES = frozenset("个只条张本件位辆家台杯双场次部份座棵块种首篇封名项段道顿些")
_NUMBERS = frozenset("一两三四五六七八九十几这那每")
# The words that learners add after or before a word, by the first letter of that word's tag.
_ADDED_AFTER = {
    "v": "了 了 了 了 着 过 到 在 的 得 出 起来".split(),
    "a": "的 的 了 地".split(),
    "n": "的 的 的 们 里 上 中 是 是".split(),
    "r": "的 是 是 就 都 也".split(),
    "t": "的 的时候 是".split(),
    "d": "是 是 地 的".split(),
    "m": "的 个".split(),
}
_ADDED_BEFORE = {
    "v": "要 会 在 有 就 都 被 去 能 可以 来 是 很".split(),
    "a": "是 很 很 太 比较 有点".split(),
    "n": "在 对 一个 这个 有".split(),
    "r": "对 给 在 使 把 和 而 所以".split(),
    "t": "在 在 从".split(),
    "d": "是 而 就".split(),
}
_MAX_PASSED = 5  # A misplaced phrase passes at most this many words.


class Word(NamedTuple):
    start: int
    end: int
    text: str
    tag: str


class Place(NamedTuple):
    """A word, with the other words of its clause."""

    before: Sequence[Word]
    word: Word
    after: Sequence[Word]


Corrupt = Callable[[Place, Random], tuple[int, int, str] | None]


@lru_cache(maxsize=8)
def _places(tokens: tuple[str, ...]) -> dict[int, Place]:
    """Return each Chinese word by the index of its first token."""
    clauses: list[list[Word]] = [[]]
    for start, end in lexicon.word_spans(tokens, hmm=False):
        if lexicon.is_han(text := "".join(tokens[start:end])):
            clauses[-1].append(Word(start, end, text, lexicon.part_of_speech(text)))
        else:
            clauses.append([])
    return {
        word.start: Place(clause[:n], word, clause[n + 1 :])
        for clause in clauses
        for n, word in enumerate(clause)
    }


def _rule(name: str, weight: float, corrupt: Corrupt, ambiguous: bool = False) -> NoiseRule:
    def at_word(tokens: Sequence[str], at: int, rng: Random) -> TokenEdit | None:
        place = _places(tuple(tokens)).get(at)
        change = place and corrupt(place, rng)
        return TokenEdit(change[0], change[1], tuple(change[2])) if change else None

    return NoiseRule(name, weight, at_word, grammar=True, ambiguous=ambiguous)


def _missing(words: frozenset[str]) -> Corrupt:
    return lambda place, _: (*place.word[:2], "") if place.word.text in words else None


def _missing_verb(place: Place, rng: Random) -> tuple[int, int, str] | None:
    before, word, after = place
    return (word.start, word.end, "") if word.tag == "v" and before and after else None


def _missing_measure(place: Place, rng: Random) -> tuple[int, int, str] | None:
    _, word, after = place
    if after and len(word.text) == 2 and word.text[0] in _NUMBERS and word.text[1] in _MEASURES:
        return word.start + 1, word.end, ""
    return None


def _general_measure(place: Place, rng: Random) -> tuple[int, int, str] | None:
    missing = _missing_measure(place, rng)
    return missing and (missing[0], missing[1], "个")


def _added_after(place: Place, rng: Random) -> tuple[int, int, str] | None:
    _, word, after = place
    choices = _ADDED_AFTER.get(word.tag[:1])
    if not choices or word.text in _LINKS or (after and after[0].text in _PARTICLES):
        return None
    return word.end, word.end, rng.choice(choices)


def _added_before(place: Place, rng: Random) -> tuple[int, int, str] | None:
    choices = _ADDED_BEFORE.get(place.word.tag[:1])
    return (place.word.start, place.word.start, rng.choice(choices)) if choices else None


def _confused(place: Place, rng: Random) -> tuple[int, int, str] | None:
    others = lexicon.confusions().get(place.word.text)
    return (place.word.start, place.word.end, rng.choice(others)) if others else None


def _said_twice(place: Place, rng: Random) -> tuple[int, int, str] | None:
    word = place.word
    others = [o for o in lexicon.confusions().get(word.text, ()) if not set(o) & set(word.text)]
    at = rng.choice((word.start, word.end))
    return (at, at, rng.choice(others)) if others else None


def _exchanged(left: Sequence[Word], right: Sequence[Word]) -> tuple[int, int, str] | None:
    if not (left and right):
        return None
    return left[0].start, right[-1].end, "".join(word.text for word in (*right, *left))


def _misplaced_adverb(place: Place, rng: Random) -> tuple[int, int, str] | None:
    """Put an adverb or a modal verb before the subject, or after the words that it modifies."""
    before, word, after = place
    if word.text not in _ADVERBS:
        return None
    if before and before[-1].tag[:1] in "nr" and rng.random() < 0.5:
        return _exchanged(before if len(before) <= 3 else before[-1:], [word])
    is_phrase = after and after[0].text in _PREPOSITIONS
    return _exchanged([word], after[: _phrase_length(after) if is_phrase else 1])


def _misplaced_adverbial(place: Place, rng: Random) -> tuple[int, int, str] | None:
    """Put a prepositional phrase or a time after the verb and its object, as English does."""
    words = [place.word, *place.after]
    if place.word.text in _PREPOSITIONS:
        length = _phrase_length(words)
    else:
        length = int(place.word.tag == "t" and bool(place.before))
    rest = words[length:]
    if not (length and 0 < len(rest) <= _MAX_PASSED and rest[0].text not in _PARTICLES):
        return None
    return _exchanged(words[:length], rest)


def _misplaced_attribute(place: Place, rng: Random) -> tuple[int, int, str] | None:
    """Put a number after the attribute that it precedes, or an object before its verb."""
    _, word, after = place
    if word.tag in ("m", "r") and len(word.text) > 1 and [w.text for w in after[1:2]] == ["的"]:
        return _exchanged([word], after[:2]) if word.tag == "r" or after[0].tag == "n" else None
    if word.tag == "v" and word.text not in _LINKS and 0 < len(after) <= 3:
        return _exchanged([word], after) if after[-1].tag[:1] in "nr" else None
    return None


def _phrase_length(words: Sequence[Word]) -> int:
    """Count a preposition and its object, which ends before the next verb, adverb or adjective."""
    ends = (
        n for n, word in enumerate(words[2:], 2) if word.tag[:1] in "vda" or word.text in _LINKS
    )
    return next(ends, 0)


# Extra words are rare here, because many of them teach a model to delete optional words too.
RULES = (
    _rule("missing particle", 8, _missing(_PARTICLES), ambiguous=True),
    _rule("missing locative", 6, _missing(_LOCATIVES)),
    _rule("missing linking word", 14, _missing(_LINKS)),
    _rule("missing verb", 2, _missing_verb),
    _rule("missing measure word", 4, _missing_measure),
    _rule("个 for a measure word", 3, _general_measure),
    _rule("extra word after", 5, _added_after, ambiguous=True),
    _rule("extra word before", 4, _added_before, ambiguous=True),
    _rule("said twice", 2, _said_twice, ambiguous=True),
    _rule("near-synonym", 10, _confused, ambiguous=True),
    _rule("misplaced adverb", 16, _misplaced_adverb),
    _rule("misplaced adverbial", 14, _misplaced_adverbial),
    _rule("misplaced attribute or object", 5, _misplaced_attribute),
)
