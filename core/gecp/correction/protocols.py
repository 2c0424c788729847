"""The protocols of predictors and critics."""

from collections.abc import Sequence
from typing import Protocol

from gecp.text.edits import Sentence, TokenEdit
from gecp.text.toolkit import Toolkit


class Critic(Protocol):
    def __init__(self, model: str, toolkit: Toolkit) -> None: ...

    def passes(self, sentences: Sequence[tuple[str, ...]]) -> list[bool]:
        """For the words of each sentence, whether they are grammatical."""


class Predictor(Protocol):
    """It may have `decoding`, `faults`, `alternatives`, `probabilities`, `detect`, `misses` and
    `forget`."""

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        """For each sentence, in order, the edits whose confidence reaches the threshold."""
