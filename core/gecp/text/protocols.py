"""The protocols of tokenizers and aligners."""

from collections.abc import Sequence
from typing import Protocol

from gecp.text.edits import Token, TokenEdit


class Tokenizer(Protocol):
    def tokenize(self, text: str) -> list[Token]:
        """Tokens in order, which together hold everything but white space."""


class Aligner(Protocol):
    """May also have a `signature` for scores, and `align_all(pairs)` to work in batches."""

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
        """Typed edits, in order and without overlap, that turn `source` into `target`."""
