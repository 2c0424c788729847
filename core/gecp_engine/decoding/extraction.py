"""Reads a decoder's output as edits of the source's own words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gecp.plugin import TokenEdit, Toolkit
from gecp.text.linking import linked_groups, sort_edits, tie_confidences
from gecp_engine.decoding.vocabulary import NO_WORD, Vocabulary

LOOPS = 3  # So many more copies of a trigram than the source has are a loop.
LOST = 8  # An output that is so many subwords short, and under half as long, is cut off.


class Extraction(NamedTuple):
    edits: list[TokenEdit]
    probabilities: list[float]
    """For each source word, that of what the decoder wrote in its place."""


def find_fault(output: Sequence[int], unchanged: Sequence[int]) -> str | None:
    """What is wrong with an output, if anything. `unchanged` ends with the end token."""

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
    """`ids` is what the decoder wrote for `words`. `log_probs` goes on to the token after them.

    An edit's confidence is the probability of its subwords and of the next one, which is where a
    deletion shows. Edits that only make sense together have one confidence.
    """
    spaced = toolkit.language.spaced
    found = list(vocabulary.written(words, ids))
    written = [word for word, _ in found]
    starts = [*(start for _, start in found), len(ids)]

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

    def is_legible(edit: TokenEdit) -> bool:
        """The network cannot judge a word that it cannot read."""
        old = words[edit.start : edit.end]
        return NO_WORD not in edit.words and all(map(vocabulary.knows, old))

    legible = (own for own in linked_groups(words, edits, spaced) if all(map(is_legible, own)))
    edits = tie_confidences(words, sort_edits([edit for own in legible for edit in own]), spaced)
    return Extraction(edits, [min(p, inserted.get(i, p)) for i, p in enumerate(probabilities)])
