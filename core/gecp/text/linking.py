"""Finds the edits that only make sense together, so that all are accepted or none is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from gecp.text.edits import TokenEdit

MAX_MOVE = 20  # the most tokens between the halves of one token's move. A phrase has no limit.
_CLOSING = {'"': '"', "'": "'", "(": ")", "[": "]", "（": "）", "《": "》", "«": "»"}


def linked_groups(
    words: Sequence[str], edits: Sequence[TokenEdit], spaced: bool, touching: bool = True
) -> list[list[TokenEdit]]:
    """Group the edits that must be accepted or rejected together.

    A group is the two halves of a move, a pair of quotation marks or brackets, or a word that is
    split or joined.

    Args:
        words: The tokens of the source sentence.
        edits: The sentence's edits, in order.
        spaced: Whether the language separates words with spaces.
        touching: Whether to also group adjacent edits. In a spaced language, adjacent substitutions
            of words stay separate.

    Returns:
        The groups, in the order of their first edits.

    Example:
        >>> move = [TokenEdit(0, 1, ()), TokenEdit(2, 2, ("often",))]
        >>> linked_groups(["often", "I", "walk"], move, spaced=True) == [move]
        True
    """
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
    for one, other in (*neighbours, *_distant_pairs(words, edits)):
        joined = sorted({*group_of[one], *group_of[other]})
        group_of |= dict.fromkeys(joined, joined)
    return [[edits[n] for n in group] for first, group in group_of.items() if group[0] == first]


def tie_confidences(
    words: Sequence[str], edits: Sequence[TokenEdit], spaced: bool, touching: bool = True
) -> list[TokenEdit]:
    """Give each edit the mean confidence of its group, so that no threshold splits a group.

    Args:
        words: The tokens of the source sentence.
        edits: The sentence's edits, in order.
        spaced: Whether the language separates words with spaces.
        touching: Whether to also group adjacent edits, as in `linked_groups`.

    Returns:
        The edits in order, with their new confidences.

    Example:
        >>> move = [TokenEdit(0, 1, (), confidence=1), TokenEdit(2, 2, ("often",), confidence=0.5)]
        >>> [edit.confidence for edit in tie_confidences(["often", "I", "walk"], move, spaced=True)]
        [0.75, 0.75]
    """
    tied: list[TokenEdit] = []
    for group in linked_groups(words, edits, spaced, touching):
        confidence = fmean(edit.confidence for edit in group)
        tied += (replace(edit, confidence=confidence) for edit in group)
    return sort_edits(tied)


def sort_edits(edits: Sequence[TokenEdit]) -> list[TokenEdit]:
    """Sort edits by position.

    Args:
        edits: The edits of one sentence.

    Returns:
        The edits by start, and then by end.

    Example:
        >>> [edit.start for edit in sort_edits([TokenEdit(2, 3, ()), TokenEdit(0, 1, ())])]
        [0, 2]
    """
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def is_word_swap(words: Sequence[str], *edits: TokenEdit) -> bool:
    """Whether each edit only substitutes words for words, and so can stand alone."""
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


def _distant_pairs(words: Sequence[str], edits: Sequence[TokenEdit]) -> Iterator[tuple[int, int]]:
    """Yield the indices of two edits that move the same words, or add or drop a pair of marks."""
    unpaired = defaultdict[tuple[bool, tuple[str, ...]], list[int]](list)
    for number, edit in enumerate(edits):
        old = tuple(word.lower() for word in words[edit.start : edit.end])
        new = tuple(word.lower() for word in edit.words)
        for is_added, tokens, other in ((False, old, new), (True, new, old)):
            text = tuple(word for word in tokens if word not in other)
            if not any(word.isalnum() for word in text):
                for mark in text:
                    if partners := unpaired[is_added, (mark,)]:
                        yield partners.pop(), number
                    elif mark in _CLOSING:
                        unpaired[is_added, (_CLOSING[mark],)].append(number)
            elif len(tokens) <= len(other):  # A word that replaces another has not moved here.
                continue
            elif (partners := unpaired[not is_added, text]) and (
                len(text) > 1 or edit.start - edits[partners[-1]].end <= MAX_MOVE
            ):
                yield partners.pop(), number
            else:
                unpaired[is_added, text].append(number)
