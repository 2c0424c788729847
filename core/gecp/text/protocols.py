"""The protocols of tokenizers and aligners, and an aligner's optional abilities."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from gecp.system.abilities import Ability
from gecp.text.edits import Token, TokenEdit

Pairs = Sequence[tuple[Sequence[str], Sequence[str]]]


class Tokenizer(Protocol):
    """Splits text into tokens. Register a class that takes no arguments in `gecp_tokenizers`.

    Example:
        ```python
        class Characters:
            def tokenize(self, text):
                return [Token(c, i, i + 1) for i, c in enumerate(text) if not c.isspace()]
        ```
    """

    def tokenize(self, text: str) -> list[Token]:
        """Split a text into tokens.

        Args:
            text: Any text.

        Returns:
            The tokens in order. Together they cover everything but white space.
        """


class Aligner(Protocol):
    """Extracts edits from a sentence pair. Register a class that takes no arguments in
    `gecp_aligners`.

    An aligner may also implement `SignedAligner`, `BatchAligner` and `MultiAligner` from
    `gecp.plugin.text`.

    Example:
        ```python
        class Blocks:
            def align(self, source, target):
                return [replace(edit, type="R") for edit in changed_blocks(source, target)]
        ```
    """

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
        """Find the edits that turn one token sequence into another.

        Args:
            source: The original tokens.
            target: The corrected tokens.

        Returns:
            Typed edits, in order and without overlap.
        """


@runtime_checkable
class SignedAligner(Protocol, metaclass=Ability):
    """An aligner whose results depend on more than its name, such as a parser's version."""

    signature: str
    """The text that stands for the aligner in the signature of a score."""


@runtime_checkable
class BatchAligner(Protocol, metaclass=Ability):
    """An aligner that is faster on many pairs at once."""

    def align_all(self, pairs: Pairs) -> list[list[TokenEdit]]:
        """Align a batch of sentence pairs.

        Args:
            pairs: The source tokens and target tokens of each pair.

        Returns:
            For each pair, the edits that `align` would return.
        """


@runtime_checkable
class MultiAligner(Protocol, metaclass=Ability):
    """An aligner that can list all equally cheap alignments, which ChERRANT pools."""

    def alternatives(self, source: Sequence[str], target: Sequence[str]) -> list[list[TokenEdit]]:
        """Find every cheapest alignment of a sentence pair.

        Args:
            source: The original tokens.
            target: The corrected tokens.

        Returns:
            The edits of each alignment. The first alignment is the one that `align` returns.
        """
