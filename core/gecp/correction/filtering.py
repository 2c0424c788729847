"""Accepts or rejects any model's correction of a sentence: by a critic, or by confidence."""

from collections.abc import Sequence
from itertools import compress

from gecp.correction.protocols import Critic
from gecp.text.edits import Sentence, TokenEdit, apply_to_words


def filter_by_critic(
    critic: Critic, sentences: Sequence[Sentence], edits: Sequence[list[TokenEdit]]
) -> list[list[TokenEdit]]:
    """A sentence keeps its edits if its correction passes."""
    outputs = {
        number: words
        for number, (sentence, own) in enumerate(zip(sentences, edits, strict=True))
        if own and (words := tuple(apply_to_words(sentence.words, own)))
    }
    passed = set(compress(outputs, critic.passes([*outputs.values()])))
    return [own if number in passed else [] for number, own in enumerate(edits)]


def filter_by_caution(
    predicted: Sequence[list[TokenEdit]], threshold: float, caution: float
) -> list[list[TokenEdit]]:
    """Drop a sentence's edits unless one has `caution` times the threshold's odds."""
    if caution == 1:
        return list(predicted)
    least = caution * threshold / (1 + (caution - 1) * threshold)
    return [edits if any(e.confidence >= least for e in edits) else [] for edits in predicted]
