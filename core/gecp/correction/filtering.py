"""Accepts or rejects the whole correction of a sentence, by a critic or by its confidence."""

from collections.abc import Sequence
from itertools import compress
from typing import TypeVar

from gecp.correction.protocols import Critic
from gecp.text.edits import Edit, Sentence, TokenEdit, apply_to_words

AnyEdit = TypeVar("AnyEdit", Edit, TokenEdit)


def filter_by_critic(
    critic: Critic, sentences: Sequence[Sentence], edits: Sequence[list[TokenEdit]]
) -> list[list[TokenEdit]]:
    """Drop a sentence's edits unless the critic passes the corrected sentence."""
    outputs = {
        number: words
        for number, (sentence, changes) in enumerate(zip(sentences, edits, strict=True))
        if changes and (words := tuple(apply_to_words(sentence.words, changes)))
    }
    passed = set(compress(outputs, critic.passes([*outputs.values()])))
    return [changes if number in passed else [] for number, changes in enumerate(edits)]


def filter_by_caution(
    predicted: Sequence[list[AnyEdit]], threshold: float, caution: float
) -> list[list[AnyEdit]]:
    """Drop a sentence's edits unless one of them has `caution` times the threshold's odds."""
    if caution == 1:
        return list(predicted)
    required = caution * threshold / (1 + (caution - 1) * threshold)
    return [edits if any(e.confidence >= required for e in edits) else [] for edits in predicted]
