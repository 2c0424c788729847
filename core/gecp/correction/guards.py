"""Drops the edits that would damage a sentence, whichever model proposed them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gecp.text.edits import TokenEdit, apply_to_words
from gecp.text.language import Language
from gecp.text.linking import linked_groups, sort_edits

NEGATION_CONFIDENCE = 0.95  # An edit that adds or removes a negation needs at least this.
_STOPS = ".", "?", "!"
_CONTEXT = 4  # The number of tokens on each side of an edit that are searched for a negation.


def drop_harmful_edits(
    words: Sequence[str], edits: Sequence[TokenEdit], language: Language
) -> list[TokenEdit]:
    """Drop the edits that leave a non-word, or that change a negation with too little confidence.

    The edits that are linked to a dropped edit, such as the other half of a move, are dropped too.
    """
    edits = [edit for run in _runs(edits) for edit in _with_capitals(words, run)]
    runs = (run for run in _runs(edits) if language.damages(words, _joined(run)))
    damaging = {edit for run in runs for edit in run}
    kept: list[TokenEdit] = []
    for group in linked_groups(words, edits, language.spaced):
        weak = not all(edit.confidence >= NEGATION_CONFIDENCE for edit in group)
        if damaging.isdisjoint(group) and not (weak and changes_negation(words, group, language)):
            kept += group
    return sort_edits(kept)


def changes_negation(words: Sequence[str], edits: Sequence[TokenEdit], language: Language) -> bool:
    """Tell whether edits add or remove a negation. Moving a negation does not count.

    Args:
        words: The words of the sentence.
        edits: One or more edits of those words, in order.
        language: The language, which knows its negations.

    Returns:
        Whether the edits change the negation of the words around them.

    Example:
        >>> from gecp.plugin import Toolkit
        >>> english = Toolkit.create("en").language
        >>> changes_negation(["I", "do", "not", "know"], [TokenEdit(2, 3, ())], english)
        True
    """
    start, end = max(edits[0].start - _CONTEXT, 0), edits[-1].end + _CONTEXT
    return language.changes_negation(words[start:end], apply_to_words(words[:end], edits)[start:])


def _runs(edits: Sequence[TokenEdit]) -> Iterator[Sequence[TokenEdit]]:
    """Split the edits into runs of adjacent edits."""
    first = 0
    for number in range(1, len(edits) + 1):
        if number == len(edits) or edits[number - 1].end < edits[number].start:
            yield edits[first:number]
            first = number


def _with_capitals(words: Sequence[str], run: Sequence[TokenEdit]) -> Sequence[TokenEdit]:
    """Capitalize the first word of any sentence that a run of adjacent edits begins."""
    merged = _joined(run)
    new = [*merged.words, *words[merged.end : merged.end + 1]]
    starts = [0] if merged.start == 0 and words[0][0].isupper() else []
    if not any(word in _STOPS for word in words[merged.start : merged.end]):
        starts += [at + 1 for at, word in enumerate(merged.words) if word in _STOPS]
    if not (starts := [at for at in starts if at < len(new) and new[at].islower()]):
        return run
    for at in starts:
        new[at] = new[at][0].upper() + new[at][1:]
    takes_next = len(merged.words) in starts
    end, written = merged.end + takes_next, tuple(new[: len(merged.words) + takes_next])
    if written == tuple(words[merged.start : end]):
        return []
    weakest = min(run, key=lambda edit: edit.confidence)
    return [replace(weakest, start=merged.start, end=end, words=written)]


def _joined(run: Sequence[TokenEdit]) -> TokenEdit:
    return TokenEdit(run[0].start, run[-1].end, tuple(word for edit in run for word in edit.words))
