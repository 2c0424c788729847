"""Lets a critic accept or reject any model's corrections."""

from collections.abc import Sequence
from itertools import compress

from gecp.edits import Sentence, TokenEdit, apply_to_words
from gecp.protocols import Critic


def accepted(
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
