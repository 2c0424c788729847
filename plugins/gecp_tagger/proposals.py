"""Turns the network's output for some slots into the likeliest edits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import Any

import numpy as np

from gecp.plugin import TokenEdit
from gecp.plugin.text import tie_confidences
from gecp_engine import GAP, Array, Words
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.extents import LEFT, RIGHT, count_logits, length_logits
from gecp_tagger.heads import Slots
from gecp_tagger.moves import Move
from gecp_tagger.tags import DELETE, KEEP, REPLACE, SWAP

MIN_CONFIDENCE = 0.05  # Below this probability no word is looked up, whatever the threshold.
PARTNER = 0.5  # A proposal with this share of the threshold counts as the other half of an edit.

Place = tuple[int, int]
"""A sentence's row in its batch, and a word's index in the sentence. -1 is the start."""
BestWords = Callable[[Any, Array | None], tuple[list[float], list[int]]]
"""A function such as `Heads.words`."""


def propose_everywhere(
    codec: TaggerCodec,
    best_words: BestWords,
    texts: Sequence[Words],
    slots: Slots,
    min_probability: float = MIN_CONFIDENCE,
) -> list[list[TokenEdit]]:
    """Return the proposed edits for each text, given all the slots of the texts."""
    places = [(row, i) for row, words in enumerate(texts) for i in range(-1, len(words))]
    extents = np.split(slots.extents, [*accumulate(len(words) + 1 for words in texts)])
    return propose(codec, best_words, texts, extents, places, slots, min_probability)


def propose(
    codec: TaggerCodec,
    best_words: BestWords,
    texts: Sequence[Words],
    extents: Sequence[Array],
    places: Sequence[Place],
    slots: Slots,
    min_probability: float,
) -> list[list[TokenEdit]]:
    """Return the proposed edits for each text, whose every slot is in `extents`.

    `places` says where each of `slots` stands. A slot whose probability of an error is below
    `min_probability` gets no proposal. A gap always gets two: its best word, and its removal.
    """
    operations, vocabulary = slots.operations, codec.vocabulary
    proposals: list[list[TokenEdit]] = [[] for _ in texts]
    for row, edit in _insertions(codec, best_words, places, slots, min_probability):
        neighbours = texts[row][max(edit.start - 1, 0) : edit.start + 1]
        if any(map(codec.subwords.knows, neighbours)):  # Unknown words may well be one word.
            proposals[row].append(edit)

    current = [texts[row][i] if i >= 0 else "" for row, i in places]
    if gaps := [slot for slot, word in enumerate(current) if word == GAP]:
        for slot, p, choice in zip(gaps, *best_words(slots.states[gaps], None), strict=True):
            row, i = places[slot]
            proposals[row].append(TokenEdit(i, i + 1, (vocabulary.words[choice],), "", p))
            proposals[row].append(TokenEdit(i, i + 1, (), "", float(operations[slot, DELETE])))

    suspects = [
        slot
        for slot in (operations[:, KEEP] <= 1 - min_probability).nonzero()[0].tolist()
        if current[slot] not in ("", GAP) and codec.subwords.knows(current[slot])
    ]
    candidates = {}
    if replaced := [slot for slot in suspects if operations[slot, REPLACE] >= min_probability]:
        distances = vocabulary.distances([current[slot] for slot in replaced])
        chosen = best_words(slots.states[replaced], distances)
        for slot, p, choice in zip(replaced, *chosen, strict=True):
            candidates[slot] = {vocabulary.words[choice]: p}
    for slot in suspects:
        (row, i), chances = places[slot], operations[slot].tolist()
        edits = [*_word_edits(codec, current[slot], i, chances, candidates.get(slot, {}))]
        if chances[SWAP] > max(edit.confidence for edit in edits) and i + 1 < len(texts[row]):
            move, p = _move(extents[row], i + 1)
            if all(word != GAP for word in texts[row][move.start : move.end]):
                edits.append(move.edit(texts[row], chances[SWAP] * p))
        proposals[row].append(max(edits, key=attrgetter("confidence")))
    return proposals


def select_confident(
    words: Words, proposals: Sequence[TokenEdit], threshold: float, spaced: bool
) -> list[TokenEdit]:
    """Choose the proposals to apply. Those that only make sense together, such as a pair of
    quotation marks, are judged by their mean confidence, so that all pass or none does."""
    if all(proposal.confidence < threshold for proposal in proposals):
        return []
    edits = without_overlap(edit for edit in proposals if edit.confidence >= PARTNER * threshold)
    # Tags that touch are as often two ways to correct one error as two halves of a correction.
    tied = tie_confidences(words, edits, spaced, touching=False)
    return [edit for edit in tied if edit.confidence >= threshold]


def without_overlap(edits: Iterable[TokenEdit]) -> list[TokenEdit]:
    """Return edits in order. Where a move overlaps another edit, the likelier of them stays."""
    kept: list[TokenEdit] = []
    for edit in sorted(edits, key=attrgetter("confidence"), reverse=True):
        if not any(edit.start < other.end and other.start < edit.end for other in kept):
            kept.append(edit)
    return sorted(kept, key=attrgetter("start", "end"))


def _insertions(
    codec: TaggerCodec, best_words: BestWords, places: Sequence[Place], slots: Slots, lowest: float
) -> Iterator[tuple[int, TokenEdit]]:
    """Yield the likely insertions with their rows. With `phrases`, their words are still gaps."""
    if not (likely := (slots.inserts >= lowest).nonzero()[0].tolist()):
        return
    if codec.config.phrases:
        counts = count_logits(slots.extents[likely]).argmax(1).tolist()
        choices = [((GAP,) * (count + 1), 1.0) for count in counts]
    else:
        best = zip(*best_words(slots.states[likely], None), strict=True)
        choices = [((codec.vocabulary.words[choice],), p) for p, choice in best]
    for slot, (words, p) in zip(likely, choices, strict=True):
        row, i = places[slot]
        yield row, TokenEdit(i + 1, i + 1, words, "", p * float(slots.inserts[slot]))


def _word_edits(
    codec: TaggerCodec, word: str, i: int, operations: list[float], candidates: dict[str, float]
) -> Iterator[TokenEdit]:
    """Yield each edit of `word`, which stands at `i`, given the probabilities of the operations and
    of the candidate replacements."""
    forms = codec.tags.forms(word)
    for new in {**forms, **candidates}:
        p = sum(operations[o] for o in forms.get(new, ()))
        p += operations[REPLACE] * candidates.get(new, 0)
        yield TokenEdit(i, i + 1, (new,), "", p)
    yield TokenEdit(i, i + 1, (), "", operations[DELETE])


def _move(extents: Array, pivot: int) -> tuple[Move, float]:
    """Return the likeliest move around a pivot, and the probability of its two ends."""
    lengths, probability = [1, 1], 1.0
    for side in (LEFT, RIGHT) if extents.size else ():
        logits = length_logits(extents, pivot, side)
        lengths[side] += int(logits.argmax())
        probability /= float(np.exp(logits - logits.max()).sum())
    return Move(pivot - lengths[LEFT], pivot, pivot + lengths[RIGHT]), probability
