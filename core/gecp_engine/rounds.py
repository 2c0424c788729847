"""Iterative tagging: tag a sentence, apply the tags, and tag the changed sentence again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from gecp.plugin import Aligner, Round, TokenEdit
from gecp_engine.chunking import Words

Tags = TypeVar("Tags", contravariant=True)


class Revisable(Protocol[Tags]):
    """A sentence that changes from round to round, such as a `Draft`."""

    words: Words

    def revise(self, tags: Tags, /) -> bool:
        """Apply one round's tags, and return whether the sentence needs another round."""


def run_rounds(
    drafts: Sequence[Revisable[Tags]],
    tag: Callable[[dict[int, Words]], Iterable[Tags]],
    rounds: int,
) -> None:
    """Revise drafts in place, until none changes or the rounds are used up.

    Args:
        drafts: The sentences to correct.
        tag: Takes the words of the drafts that are still changing, by their index in `drafts`,
            and returns the tags for each.
        rounds: The most rounds.

    Example:
        >>> draft = Draft(("to", "to", "to", "school"))
        >>> doubled = lambda words: [TokenEdit(0, 1, ())] * (words[0] == words[1])
        >>> run_rounds([draft], lambda active: map(doubled, active.values()), rounds=4)
        >>> draft.words
        ('to', 'school')
    """
    active = list(range(len(drafts)))
    for _ in range(rounds):
        tagged = tag({n: drafts[n].words for n in active}) if active else []
        active = [n for n, tags in zip(active, tagged, strict=True) if drafts[n].revise(tags)]


def record_rounds(
    words: Words,
    propose: Callable[[Words], Sequence[TokenEdit]],
    select: Callable[[Words, Sequence[TokenEdit]], Sequence[TokenEdit]],
    rounds: int,
) -> tuple[Round, ...]:
    """Revise one sentence in rounds, and record them for `ShowsWork.explain`.

    Args:
        words: The words of the source.
        propose: Returns the edits that the model considers for some words.
        select: Takes the words and those edits, and returns the edits to make.
        rounds: The most rounds.

    Returns:
        The rounds.

    Example:
        >>> doubled = lambda words: [TokenEdit(0, 1, ())] * (words[0] == words[1])
        >>> rounds = record_rounds(("to", "to", "school"), doubled, lambda words, edits: edits, 4)
        >>> [each.words for each in rounds]
        [('to', 'to', 'school'), ('to', 'school')]
    """
    draft, record = Draft(words), []
    for _ in range(rounds):
        before, proposed = draft.words, propose(draft.words)
        selected = tuple(select(before, proposed))
        applied = selected if draft.revise(selected) else ()
        made = {(edit.start, edit.end, edit.words) for edit in applied}
        rejected = (edit for edit in proposed if (edit.start, edit.end, edit.words) not in made)
        record.append(Round(before, applied, tuple(rejected)))
        if not applied:
            break
    return tuple(record)


class Draft:
    """A sentence that is revised by edits, and tracks each word back to a word of the source.

    Args:
        words: The words of the source.
    """

    def __init__(self, words: Words) -> None:
        self.words = self._source = words
        self._origins = list(range(len(words)))
        self._confidences: dict[int, float] = {}
        self._history = {words}
        self._inserted: set[tuple[int, Words]] = set()

    def revise(self, edits: Iterable[TokenEdit]) -> bool:
        """Apply edits, unless they empty the sentence or lead back to an earlier draft.

        Args:
            edits: Edits of the current words. Of two that overlap, the later one is applied.

        Returns:
            Whether the draft has changed.
        """
        words, origins, confidences = [*self.words], [*self._origins], dict(self._confidences)
        limit = len(words)
        changes = ((edit.start, edit.end, edit.words, edit.confidence) for edit in edits)
        for start, end, new, confidence in sorted(changes, reverse=True):
            if end > limit:  # The edit swaps a word that has just been changed.
                continue
            near = self._origins[start:end] or [self._origins[max(start - 1, 0)]]
            if start == end:
                if (near[0], new) in self._inserted:  # A second round must not double the word.
                    continue
                self._inserted.add((near[0], new))
            words[start:end], origins[start:end] = new, near[:1] * len(new)
            confidences |= {i: min(confidence, confidences.get(i, 1.0)) for i in near}
            limit = start
        if not words or tuple(words) in self._history:
            return False
        self.words, self._origins, self._confidences = tuple(words), origins, confidences
        self._history.add(self.words)
        return True

    def edits(self, aligner: Aligner) -> list[TokenEdit]:
        """Return the edits that turn the source into the current words.

        Each has the confidence of the least confident revision inside it, or else beside it.
        """
        edits = aligner.align(self._source, self.words)
        return [replace(edit, confidence=self._confidence(edit)) for edit in edits]

    def _confidence(self, edit: TokenEdit) -> float:
        for span in (range(edit.start, edit.end), range(edit.start - 1, edit.end + 1)):
            if values := [self._confidences[i] for i in span if i in self._confidences]:
                return min(values)
        return min(self._confidences.values())
