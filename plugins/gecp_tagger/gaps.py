"""Chooses missing words by masking their places and reading the sentence again, as Felix does.

The backbone was pretrained on exactly that task, so it fills gaps well after little training.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import sqrt

from gecp.plugin import TokenEdit
from gecp_engine import GAP, Words
from gecp_tagger.proposals import PARTNER, without_overlap

Tag = Callable[[dict[int, Words]], list[list[TokenEdit]]]
"""A function that returns the proposals for each of some numbered sentences."""


def tentative_edits(proposals: Sequence[TokenEdit], threshold: float) -> list[TokenEdit]:
    """Return the confident proposals in order, with the gaps that are worth a second look."""
    return without_overlap(
        edit
        for edit in proposals
        if edit.confidence >= threshold * (PARTNER if GAP in edit.words else 1)
    )


def propose_and_fill(
    sentences: dict[int, Words], tag: Tag, threshold: float
) -> list[list[TokenEdit]]:
    """Return each sentence's proposals, with words in place of gaps."""
    proposed = dict(zip(sentences, tag(sentences), strict=True))
    masked, gaps = {}, {}
    for key, proposals in proposed.items():
        words, places = _apply(sentences[key], tentative_edits(proposals, threshold))
        proposed[key] = [edit for edit in proposals if GAP not in edit.words]
        if places:
            masked[key], gaps[key] = words, places
    for key, answers in zip(masked, tag(masked) if masked else (), strict=True):
        proposed[key] += (_filled(gap, at, answers) for at, gap in gaps[key].items())
    return [*proposed.values()]


def _apply(words: Words, edits: Sequence[TokenEdit]) -> tuple[Words, dict[int, TokenEdit]]:
    """Return the edited words, and each edit that opens gaps by the place of its first gap."""
    result: list[str] = []
    places, done = {}, 0
    for edit in edits:
        result += words[done : edit.start]
        if GAP in edit.words:
            places[len(result)] = edit
        result += edit.words
        done = edit.end
    return (*result, *words[done:]), places


def _filled(gap: TokenEdit, at: int, answers: Sequence[TokenEdit]) -> TokenEdit:
    """Fill the gaps that begin at `at`. Each gap has two answers: a word, and its removal."""
    own = [edit for edit in answers if at <= edit.start < edit.end <= at + len(gap.words)]
    needed = [1 - edit.confidence for edit in own if not edit.words]
    choices = zip((edit for edit in own if edit.words), needed, strict=True)
    fills = [edit for edit, p in choices if p >= max(needed) / 2]
    confidence = sqrt(gap.confidence * max(needed)) * min(edit.confidence for edit in fills)
    return replace(gap, words=tuple(edit.words[0] for edit in fills), confidence=confidence)
