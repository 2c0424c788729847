"""Turns the network's output for some slots into the likeliest edits."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from gecp.plugin import TokenEdit
from gecp.plugin.text import tie_confidences
from gecp_engine import Words
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.heads import Heads, Slots
from gecp_tagger.tags import DELETE, KEEP, REPLACE, SWAP

MIN_CONFIDENCE = 0.05  # Below this probability no word is looked up, whatever the threshold.
PARTNER = 0.5  # A proposal with this share of the threshold counts as the other half of an edit.

Place = tuple[int, int]
"""A sentence's row in its batch, and a word's index in the sentence. -1 is the start."""


def propose(
    codec: TaggerCodec,
    heads: Heads,
    texts: Sequence[Words],
    places: Sequence[Place],
    slots: Slots,
    min_probability: float = MIN_CONFIDENCE,
) -> list[list[TokenEdit]]:
    """Return the proposed edits for each text. `places` says where each slot stands. A slot
    whose probability of an error is below `min_probability` gets no proposal."""
    (states, inserts, operations), vocabulary = slots, codec.vocabulary
    proposals: list[list[TokenEdit]] = [[] for _ in texts]
    if likely := (inserts >= min_probability).nonzero()[0].tolist():
        for slot, p, choice in zip(likely, *heads.words(states[likely], None), strict=True):
            (row, i), confidence = places[slot], p * float(inserts[slot])
            insertion = TokenEdit(i + 1, i + 1, (vocabulary.words[choice],), "", confidence)
            proposals[row].append(insertion)

    suspects = {}
    for slot in (operations[:, KEEP] <= 1 - min_probability).nonzero()[0].tolist():
        row, i = places[slot]
        if i >= 0 and codec.subwords.knows(texts[row][i]):  # An unknown word is kept.
            suspects[slot] = texts[row][i]
    candidates = {}
    if replaced := [slot for slot in suspects if operations[slot, REPLACE] >= min_probability]:
        distances = vocabulary.distances([suspects[slot] for slot in replaced])
        chosen = heads.words(states[replaced], distances)
        for slot, p, choice in zip(replaced, *chosen, strict=True):
            candidates[slot] = {vocabulary.words[choice]: p}
    for slot in suspects:
        row, i = places[slot]
        edits = _word_edits(
            codec, texts[row], i, operations[slot].tolist(), candidates.get(slot, {})
        )
        proposals[row].append(max(edits, key=lambda edit: edit.confidence))
    return proposals


def select_confident(
    words: Words, proposals: Sequence[TokenEdit], threshold: float, spaced: bool
) -> list[TokenEdit]:
    """Choose the proposals to apply. Those that only make sense together, such as the deletion
    and the insertion of a move, are judged by their mean confidence, so that all pass or none
    does."""
    if all(proposal.confidence < threshold for proposal in proposals):
        return []
    likely = (edit for edit in proposals if edit.confidence >= PARTNER * threshold)
    edits = sorted(likely, key=attrgetter("start", "end", "words", "confidence"))
    # Tags that touch are as often two ways to correct one error as two halves of a correction.
    tied = tie_confidences(words, edits, spaced, touching=False)
    return [edit for edit in tied if edit.confidence >= threshold]


def _word_edits(
    codec: TaggerCodec, words: Words, i: int, operations: list[float], candidates: dict[str, float]
) -> Iterator[TokenEdit]:
    """Yield each edit of word `i`, given the probabilities of the operations and of the
    candidate replacements."""
    forms = codec.tags.forms(words[i])
    for new in {**forms, **candidates}:
        p = sum(operations[o] for o in forms.get(new, ()))
        p += operations[REPLACE] * candidates.get(new, 0)
        yield TokenEdit(i, i + 1, (new,), "", p)
    yield TokenEdit(i, i + 1, (), "", operations[DELETE])
    if i + 1 < len(words):
        yield TokenEdit(i, i + 2, (words[i + 1], words[i]), "", operations[SWAP])
