"""Synthetic errors in single characters and short words, such as typists make."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random

from gecp.plugin import NoiseRule, TokenEdit
from gecp_zh import lexicon
from gecp_zh.lexicon import Choices, is_han

Characters = Sequence[str]
Corrupt = Callable[[Characters, int, Random], TokenEdit | None]


def _groups(text: str) -> dict[str, list[str]]:
    """Map each member of a space-separated group to the other members."""
    table: dict[str, list[str]] = {}
    for group in text.split():
        members = group.split("/") if "/" in group else list(group)
        for member in members:
            table.setdefault(member, []).extend(other for other in members if other != member)
    return table


_DE = _groups("的地得")
_LOOK_ALIKE = _groups(
    "们门 在再 做作坐座 那哪 象像 己已 以已 为位 买卖 请清情晴 很跟根 见现 午牛 天夫 "
    "人入 大太 未末 休体 住往注 问间 喝渴 历厉 即既 辨辩 需须 带戴 到道倒 气汽 "
    "园圆 分份 候侯 练炼 应因 近进 么吗 吧把 话活 找我 师帅 蓝篮 漂票 该孩 "
    "时是事 还换 要药 绍招 境竟镜 旅游 兴心 怕拍 觉学 "
)
_FUNCTION_WORDS = _groups(
    "了过着 不没 才就 又再 对给向跟 从在离 把被 和而 或者/还是 会能 二两 对于/关于 而且/但是 "
    "因为/为了 以后/后来 经过/通过 只有/只要 怎么/什么 一点/有点 很/太/更"
)
_MEASURES = "个只条张本件位辆家台杯双场次部份座棵把块种首篇封"
_NUMBERS = frozenset("一两三四五六七八九十几这那每")
_DROPPED = frozenset(
    "的 了 是 在 到 有 都 就 会 要 上 里 中 得 地 把 对 和 也 个 能 很 着 来 给 一".split()
)
_MARKS = {"，": ["", "、", ","], "、": ["，"], "？": ["。"], "。": ["."]}
_ADDED = "的的的了了了是是在有很着地都就到对个会"


@lru_cache(maxsize=8)
def _word_ends(characters: tuple[str, ...]) -> dict[int, int]:
    return dict(lexicon.word_spans(characters, hmm=False))


def _word(characters: Characters, at: int) -> str:
    """Return the Chinese word that starts at `at`, or an empty string."""
    word = "".join(characters[at : _word_ends(tuple(characters)).get(at, at)])
    return word if is_han(word) else ""


def _pick(at: int, length: int, choices: Choices, rng: Random) -> TokenEdit | None:
    return TokenEdit(at, at + length, tuple(rng.choices(*choices)[0])) if choices[0] else None


def _sounding(similar: Callable[[str], Choices]) -> Corrupt:
    return lambda text, at, rng: _pick(at, 1, similar(text[at]), rng) if is_han(text[at]) else None


def _confusing(table: dict[str, list[str]], whole_word: bool) -> Corrupt:
    def corrupt(text: Characters, at: int, rng: Random) -> TokenEdit | None:
        correct = _word(text, at) if whole_word else text[at]
        if correct not in table:
            return None
        return TokenEdit(at, at + len(correct), tuple(rng.choice(table[correct])))

    return corrupt


def _homophone_word(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    word = _word(text, at)
    return _pick(at, 2, lexicon.homophones(word), rng) if len(word) == 2 else None


def _related_word(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    word = _word(text, at)
    return _pick(at, 2, lexicon.relatives(word, rng.randrange(2)), rng) if len(word) == 2 else None


def _wrong_measure(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    if at and text[at - 1] in _NUMBERS and text[at] in _MEASURES:
        return TokenEdit(at, at + 1, (rng.choice(_MEASURES),))
    return None


def _missing_function_word(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    return TokenEdit(at, at + 1, ()) if _word(text, at) in _DROPPED else None


def _extra_function_word(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    end = at + len(_word(text, at))
    return TokenEdit(end, end, (rng.choice(_ADDED),)) if end > at else None


def _missing_character(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    if len(word := _word(text, at)) < 2:
        return None
    lost = at + rng.randrange(len(word))
    return TokenEdit(lost, lost + 1, ())


def _extra_character(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    """Type a character twice, or extend it to a longer word."""
    if not is_han(text[at]):
        return None
    if rng.random() < 0.4:
        return TokenEdit(at, at, (text[at],))
    return _pick(at, 1, lexicon.relatives(2 * text[at], rng.randrange(2)), rng)


def _swapped_characters(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    return TokenEdit(at, at + 2, (text[at + 1], text[at])) if len(_word(text, at)) > 1 else None


def _swapped_words(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    first = _word(text, at)
    second = _word(text, at + len(first))
    if first and second and len(first + second) <= 3:
        return TokenEdit(at, at + len(first + second), tuple(second + first))
    return None


def _punctuation(text: Characters, at: int, rng: Random) -> TokenEdit | None:
    errors = _MARKS.get(text[at])
    return TokenEdit(at, at + 1, tuple(rng.choice(errors))) if errors else None


RULES = (
    NoiseRule("homophone", 22, _sounding(lexicon.homophones)),
    NoiseRule("near homophone", 5, _sounding(lexicon.near_homophones)),
    NoiseRule("homophone word", 4, _homophone_word),
    NoiseRule("look-alike", 10, _confusing(_LOOK_ALIKE, whole_word=False)),
    NoiseRule("的地得", 7, _confusing(_DE, whole_word=False)),
    NoiseRule(
        "wrong function word", 5, _confusing(_FUNCTION_WORDS, whole_word=True), ambiguous=True
    ),
    NoiseRule("missing function word", 13, _missing_function_word),
    NoiseRule("extra function word", 11, _extra_function_word, ambiguous=True),
    NoiseRule("measure word", 3, _wrong_measure),
    NoiseRule("related word", 4, _related_word),
    NoiseRule("missing character", 7, _missing_character),
    NoiseRule("extra character", 5, _extra_character),
    NoiseRule("swapped characters", 3, _swapped_characters),
    NoiseRule("swapped words", 2, _swapped_words),
    NoiseRule("punctuation", 2, _punctuation),
)
