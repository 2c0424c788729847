"""Detects edits that break a word, as from 北京 to 北。, and defines what counts as a negation."""

from collections.abc import Sequence
from itertools import pairwise

from gecp.plugin import TokenEdit
from gecp_zh.lexicon import is_han, jieba_segmenter, word_spans

# Each of these characters also stands in common words that negate nothing.
NEGATIONS = (
    r"[不没勿莫甭]|无(?!论)|未(?!来)|非(?![常洲])"
    r"|(?<![特区分告个性类差级识派离辨])别(?![人的处墅])"
)
_LIKE_PUNCTUATION = frozenset("和 与 及 跟 或 而 并 且 而且 以及 的 了 吗 呢 吧 啊".split())
_CONTEXT = 6  # the number of tokens on each side that are segmented with an edit
_SUBSTITUTED = 10  # A character that replaces part of a word must be N times as common as it.


def damages(words: Sequence[str], edit: TokenEdit) -> bool:
    left = "".join(words[max(edit.start - _CONTEXT, 0) : edit.start])
    right = "".join(words[edit.end : edit.end + _CONTEXT])
    old, new = "".join(words[edit.start : edit.end]), "".join(edit.words)
    before, after = left + old + right, left + new + right
    if _doubles(after) > _doubles(before):  # half of a swap, as from 欢喜 to 喜喜
        return True
    if is_han(old) and new and not any(map(str.isalnum, new)) and old not in _LIKE_PUNCTUATION:
        return True  # The mark is missing beside the word, and not in its place.
    start, end = len(left), len(left) + len(old)
    for first, last in word_spans(before, hmm=False):
        is_cut = first < end and start < last and (first < start or end < last)
        if not (is_cut and is_han(word := before[first:last])):
            continue
        # What is left of the word, and what is new in it, must be words that are no rarer.
        low, high = min(first, start), max(last, end) + len(new) - len(old)
        pieces = (after[a:b] for a, b in word_spans(after, hmm=False) if a < high and low < b)
        least = _frequency(word) * (_SUBSTITUTED if old and new else 1)
        if any(len(piece) == 1 and _frequency(piece) < least for piece in pieces):
            return True
    return False


def _frequency(word: str) -> int:
    return int(jieba_segmenter().FREQ.get(word) or 0)


def _doubles(text: str) -> int:
    """Count the doubled characters, other than in words such as 看看."""
    return sum(a == b and is_han(a) and _frequency(a + b) < 100 for a, b in pairwise(text))
