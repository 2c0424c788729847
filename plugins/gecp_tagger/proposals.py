"""Turns what the network says of some slots into the likeliest changes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gecp.plugin import TokenEdit
from gecp.plugin.text import tie_confidences
from gecp_tagger.heads import Heads, Slots
from gecp_tagger.parts import Parts
from gecp_tagger.tags import DELETE, KEEP, REPLACE, SWAP

MIN_CONFIDENCE = 0.05  # below it no word is looked for, whatever the threshold
PARTNER = 0.5  # A proposal with this share of the threshold counts as the other half of an edit.

Words = tuple[str, ...]
Place = tuple[int, int]
"""A sentence's row in its batch, and a word's index in it. -1 is its start."""


class Proposal(NamedTuple):
    """The likeliest change of `words[start:end]`."""

    start: int
    end: int
    words: Words
    confidence: float


def propose(
    parts: Parts,
    heads: Heads,
    texts: Sequence[Words],
    places: Sequence[Place],
    slots: Slots,
    least: float = MIN_CONFIDENCE,
) -> list[list[Proposal]]:
    """The proposals for each text. `places` says where each of the slots stands, and
    `least` is the chance of an error from which a word is looked for."""
    (states, inserts, operations), vocabulary = slots, parts.vocabulary
    found: list[list[Proposal]] = [[] for _ in texts]
    if likely := (inserts >= least).nonzero()[0].tolist():
        for slot, chance, choice in zip(likely, *heads.words(states[likely], None), strict=True):
            (row, i), confidence = places[slot], chance * float(inserts[slot])
            found[row].append(Proposal(i + 1, i + 1, (vocabulary.words[choice],), confidence))

    doubtful = {}
    for slot in (operations[:, KEEP] <= 1 - least).nonzero()[0].tolist():
        row, i = places[slot]
        if i >= 0 and parts.subwords.knows(texts[row][i]):  # or the encoder cannot judge it
            doubtful[slot] = texts[row][i]
    rivals = {}
    if replaced := [slot for slot in doubtful if operations[slot, REPLACE] >= least]:
        distances = vocabulary.distances([doubtful[slot] for slot in replaced])
        chosen = heads.words(states[replaced], distances)
        for slot, chance, choice in zip(replaced, *chosen, strict=True):
            rivals[slot] = {vocabulary.words[choice]: chance}
    for slot in doubtful:
        row, i = places[slot]
        options = _options(parts, texts[row], i, operations[slot].tolist(), rivals.get(slot, {}))
        found[row].append(max(options, key=lambda option: option.confidence))
    return found


def confident(
    words: Words, proposals: Sequence[Proposal], threshold: float, spaced: bool
) -> list[Proposal]:
    """The proposals to apply. Those that only make sense together, such as the deletion and the
    insertion of a move, are judged by their mean confidence, and all pass or none does."""
    if all(proposal.confidence < threshold for proposal in proposals):
        return []
    likely = sorted(own for own in proposals if own.confidence >= PARTNER * threshold)
    edits = [TokenEdit(start, end, new, "", confidence) for start, end, new, confidence in likely]
    # Tags that touch are as often two ways to correct one error as two halves of a correction.
    found = tie_confidences(words, edits, spaced, touching=False)
    return [
        Proposal(e.start, e.end, e.words, e.confidence) for e in found if e.confidence >= threshold
    ]


def _options(
    parts: Parts, words: Words, i: int, odds: list[float], rivals: dict[str, float]
) -> Iterator[Proposal]:
    """Each change of word `i`, given the chances of the operations and of its replacement."""
    forms = parts.tags.forms(words[i])
    for new in {**forms, **rivals}:
        chance = sum(odds[o] for o in forms.get(new, ())) + odds[REPLACE] * rivals.get(new, 0)
        yield Proposal(i, i + 1, (new,), chance)
    yield Proposal(i, i + 1, (), odds[DELETE])
    if i + 1 < len(words):
        yield Proposal(i, i + 2, (words[i + 1], words[i]), odds[SWAP])
