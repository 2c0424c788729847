"""Readings from pypinyin and frequencies from jieba. Both load on first use."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

COMMON_CHARACTERS = 2500
COMMON_WORDS = 15_000

_HAN = re.compile("[一-鿿]+")

Choices = tuple[list[str], list[float]]
"""Candidates, and their weights."""


def is_han(text: str) -> bool:
    return _HAN.fullmatch(text) is not None


@cache
def jieba_segmenter() -> Any:
    """A segmenter of gecp's own, so that nothing changes the one that other code shares."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

    segmenter = jieba.Tokenizer()
    # Its own start-up would keep a cache in the shared temporary folder, and be no faster.
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


@lru_cache(maxsize=100_000)
def pinyin(text: str) -> str:
    """The usual reading without tones. What is not Chinese reads as itself."""
    from pypinyin import lazy_pinyin

    return "".join(lazy_pinyin(text))


@lru_cache(maxsize=100_000)
def readings(text: str) -> frozenset[str]:
    """Every reading of a character, without tones. A word has its usual one."""
    from pypinyin import Style
    from pypinyin import pinyin as all_readings

    if len(text) > 1:
        return frozenset({pinyin(text)})
    return frozenset(all_readings(text, Style.NORMAL, heteronym=True)[0])


def blurred(text: str) -> str:
    """The reading without the contrasts that many accents lack: zh and z, ng and n, l and n."""
    return re.sub(r"(?<=[zcs])h|(?<=n)g", "", pinyin(text)).replace("l", "n")


@cache
def _words() -> Counter[str]:
    frequencies = jieba_segmenter().FREQ
    return Counter(
        {word: count for word, count in frequencies.items() if count > 20 and is_han(word)}
    )


@cache
def common_characters() -> Mapping[str, int]:
    counts: Counter[str] = Counter()
    for word, count in _words().items():
        for character in word:
            counts[character] += count
    return dict(counts.most_common(COMMON_CHARACTERS))


@cache
def common_words() -> Mapping[str, int]:
    """The commonest words of two characters."""
    pairs = Counter({word: count for word, count in _words().items() if len(word) == 2})
    return dict(pairs.most_common(COMMON_WORDS))


def is_common(word: str) -> bool:
    return word in _words() and all(character in common_characters() for character in word)


def homophones(text: str) -> Choices:
    """Common characters or words that sound the same."""
    return _others(_grouped(pinyin, len(text)).get(pinyin(text), {}), text)


def near_homophones(character: str) -> Choices:
    return _others(_grouped(blurred, 1).get(blurred(character), {}), character)


def relatives(word: str, shared: int) -> Choices:
    """Common words that have the same character at that position."""
    return _others(_grouped(_LAST if shared else _FIRST, 2).get(word[shared], {}), word)


_FIRST, _LAST = itemgetter(0), itemgetter(1)


@cache
def _grouped(key: Callable[[str], str], length: int) -> Mapping[str, Mapping[str, int]]:
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for text, count in (common_characters() if length == 1 else common_words()).items():
        groups[key(text)][text] = count
    return groups


def _others(group: Mapping[str, int], text: str) -> Choices:
    others = [other for other in group if other != text]
    return others, [group[other] ** 0.7 for other in others]
