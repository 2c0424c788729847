"""Drops the edits that would damage a sentence, whichever model proposed them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gecp.text.edits import TokenEdit, apply_to_words
from gecp.text.language import Language
from gecp.text.linking import linked_groups, sort_edits

NEGATION_CONFIDENCE = 0.95  # An edit that adds or removes a negation needs at least this.
_STOPS = ".", "?", "!"
_CONTEXT = 4  # tokens on each side of an edit, which show whether a word beside it negates


def drop_harmful_edits(
    words: Sequence[str], edits: Sequence[TokenEdit], language: Language
) -> list[TokenEdit]:
    """The edits that leave no non-word, and that are sure of any change to a negation.

    An edit that is dropped takes with it the edits that only make sense beside it.
    """
    edits = [own for run in _runs(edits) for own in _with_capitals(words, run)]
    damaging = {
        edit for run in _runs(edits) if language.damages(words, _joined(run)) for edit in run
    }
    kept: list[TokenEdit] = []
    for group in linked_groups(words, edits, language.spaced):
        is_sure = all(edit.confidence >= NEGATION_CONFIDENCE for edit in group)
        if damaging.isdisjoint(group) and (is_sure or not changes_negation(words, group, language)):
            kept += group
    return sort_edits(kept)


def changes_negation(words: Sequence[str], edits: Sequence[TokenEdit], language: Language) -> bool:
    """Whether edits, which are in order, add or remove a negation. Moving one does not count."""
    start, end = max(edits[0].start - _CONTEXT, 0), edits[-1].end + _CONTEXT
    return language.changes_negation(words[start:end], apply_to_words(words[:end], edits)[start:])


def _runs(edits: Sequence[TokenEdit]) -> Iterator[Sequence[TokenEdit]]:
    """Each stretch of edits that touch."""
    first = 0
    for number in range(1, len(edits) + 1):
        if number == len(edits) or edits[number - 1].end < edits[number].start:
            yield edits[first:number]
            first = number


def _with_capitals(words: Sequence[str], run: Sequence[TokenEdit]) -> Sequence[TokenEdit]:
    """Edits that touch, completed by the capital of any sentence that they make begin anew."""
    whole = _joined(run)
    new = [*whole.words, *words[whole.end : whole.end + 1]]
    starts = [0] if whole.start == 0 and words[0][0].isupper() else []
    if not any(word in _STOPS for word in words[whole.start : whole.end]):
        starts += [at + 1 for at, word in enumerate(whole.words) if word in _STOPS]
    if not (starts := [at for at in starts if at < len(new) and new[at].islower()]):
        return run
    for at in starts:
        new[at] = new[at][0].upper() + new[at][1:]
    grown = len(whole.words) in starts
    end, written = whole.end + grown, tuple(new[: len(whole.words) + grown])
    if written == tuple(words[whole.start : end]):
        return []
    return [
        replace(min(run, key=lambda e: e.confidence), start=whole.start, end=end, words=written)
    ]


def _joined(run: Sequence[TokenEdit]) -> TokenEdit:
    return TokenEdit(run[0].start, run[-1].end, tuple(word for edit in run for word in edit.words))
