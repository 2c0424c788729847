"""Finds the edits that only make sense together, so that all are accepted or none is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from gecp.text.edits import TokenEdit

MAX_MOVE = 20  # tokens between the place that a word leaves and the place that it goes to
_CLOSING = {'"': '"', "'": "'", "(": ")", "[": "]", "（": "）", "《": "》", "«": "»"}


def linked_groups(
    words: Sequence[str], edits: Sequence[TokenEdit], spaced: bool, touching: bool = True
) -> list[list[TokenEdit]]:
    """The edits, which are in order, in groups: the halves of a move, a pair of quotation marks
    or brackets, a word that is split or joined and, with `touching`, any edits that touch."""
    group_of = {number: [number] for number in range(len(edits))}
    neighbours = (
        (number, number + 1)
        for number, (left, right) in enumerate(pairwise(edits))
        if left.end == right.start
        and (
            _is_respacing(words, left, right)
            or (touching and not (spaced and is_word_swap(words, left, right)))
        )
    )
    for one, other in (*neighbours, *_distant(words, edits)):
        joined = sorted({*group_of[one], *group_of[other]})
        group_of |= dict.fromkeys(joined, joined)
    return [[edits[n] for n in own] for first, own in group_of.items() if own[0] == first]


def tie_confidences(
    words: Sequence[str], edits: Sequence[TokenEdit], spaced: bool, touching: bool = True
) -> list[TokenEdit]:
    """Each edit with the mean confidence of its group, so that no threshold splits a group."""
    found: list[TokenEdit] = []
    for group in linked_groups(words, edits, spaced, touching):
        confidence = fmean(edit.confidence for edit in group)
        found += (replace(edit, confidence=confidence) for edit in group)
    return sort_edits(found)


def sort_edits(edits: Sequence[TokenEdit]) -> list[TokenEdit]:
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def is_word_swap(words: Sequence[str], *edits: TokenEdit) -> bool:
    """Whether each edit only puts words in the place of words, and so can stand alone."""
    return all(
        edit.start < edit.end
        and bool(edit.words)
        and all(word.isalpha() for word in (*words[edit.start : edit.end], *edit.words))
        for edit in edits
    )


def _is_respacing(words: Sequence[str], left: TokenEdit, right: TokenEdit) -> bool:
    """Whether the two edits together keep the letters, as from `alot` to `a lot`, or swap them."""
    old, new = "".join(words[left.start : right.end]), "".join(left.words + right.words)
    return sorted(filter(str.isalnum, old.lower())) == sorted(filter(str.isalnum, new.lower()))


def _distant(words: Sequence[str], edits: Sequence[TokenEdit]) -> Iterator[tuple[int, int]]:
    """The numbers of two edits that move the same words, or that add or drop a pair of marks."""
    waiting = defaultdict[tuple[bool, tuple[str, ...]], list[int]](list)
    for number, edit in enumerate(edits):
        old, new = (
            tuple(word.lower() for word in side)
            for side in (words[edit.start : edit.end], edit.words)
        )
        for is_added, own, other in ((False, old, new), (True, new, old)):
            text = tuple(word for word in own if word not in other)
            if not any(word.isalnum() for word in text):
                for mark in text:
                    if partners := waiting[is_added, (mark,)]:
                        yield partners.pop(), number
                    elif mark in _CLOSING:
                        waiting[is_added, (_CLOSING[mark],)].append(number)
            elif len(own) <= len(other):  # A word that replaces another has not moved here.
                continue
            elif (partners := waiting[not is_added, text]) and (
                edit.start - edits[partners[-1]].end <= MAX_MOVE
            ):
                yield partners.pop(), number
            else:
                waiting[is_added, text].append(number)
