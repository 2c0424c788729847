"""Reads a decoder's output as edits of the source's own words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gecp.plugin import TokenEdit, Toolkit
from gecp.text.linking import linked_groups, sort_edits, tie_confidences
from gecp_engine.decoding.vocabulary import NO_WORD, Vocabulary

LOOPS = 3  # An output loops if it has a trigram this many times more often than the source.
LOST = 8  # An output is cut off if it lacks this many subwords and is under half as long.


class Extraction(NamedTuple):
    """The edits that one output makes."""

    edits: list[TokenEdit]
    probabilities: list[float]
    """For each source word, the probability of what the decoder wrote in its place."""


def find_fault(output: Sequence[int], unchanged: Sequence[int]) -> str | None:
    """Detect a degenerate output.

    Args:
        output: The ids that the decoder wrote.
        unchanged: The ids of an output without edits, up to the end token.

    Returns:
        `looping`, `cut-off` or `empty`, or None for a sound output.

    Example:
        >>> find_fault([2], unchanged=[7, 8, 9, 2])
        'empty'
    """

    def trigrams(ids: Sequence[int]) -> Counter[tuple[int, int, int]]:
        return Counter(zip(ids, ids[1:], ids[2:], strict=False))

    if max((trigrams(output) - trigrams(unchanged)).values(), default=0) >= LOOPS:
        return "looping"
    if output[-1] != unchanged[-1]:
        return "cut-off"
    if len(output) == 1:
        return "empty"
    if len(output) <= min(len(unchanged) - LOST, len(unchanged) // 2):
        return "cut-off"
    return None


def extract_edits(
    words: Sequence[str],
    ids: Sequence[int],
    log_probs: Sequence[float],
    vocabulary: Vocabulary,
    toolkit: Toolkit,
) -> Extraction:
    """Align `words` with the `ids` that the decoder wrote for them.

    `log_probs` includes the token after `ids`. An edit's confidence is the probability of its
    subwords and of the next subword, which is where a deletion shows. Edits that only make sense
    together share one confidence.
    """
    spaced = toolkit.language.spaced
    located = list(vocabulary.decode_words(words, ids))
    written = [word for word, _ in located]
    starts = [*(start for _, start in located), len(ids)]

    def probability(first: int, last: int, more: int = 0) -> float:
        return min(math.exp(sum(log_probs[starts[first] : starts[last] + more])), 1.0)

    edits: list[TokenEdit] = []
    probabilities: list[float] = []
    inserted: dict[int, float] = {}
    position = 0
    for edit in [*toolkit.aligner.align(words, written), None]:
        while len(probabilities) < (edit.start if edit else len(words)):
            probabilities.append(probability(position, position + 1))
            position += 1
        if edit is None:
            break
        confidence = probability(position, position + len(edit.words), more=1)
        probabilities += [confidence] * (edit.end - edit.start)
        inserted[min(edit.start, len(words) - 1)] = confidence
        position += len(edit.words)
        edits.append(replace(edit, confidence=confidence))

    def is_readable(edit: TokenEdit) -> bool:
        """The network cannot judge a word that it cannot read."""
        old = words[edit.start : edit.end]
        return NO_WORD not in edit.words and all(map(vocabulary.knows, old))

    groups = linked_groups(words, edits, spaced)
    readable = [edit for group in groups if all(map(is_readable, group)) for edit in group]
    edits = tie_confidences(words, sort_edits(readable), spaced)
    return Extraction(edits, [min(p, inserted.get(i, p)) for i, p in enumerate(probabilities)])
