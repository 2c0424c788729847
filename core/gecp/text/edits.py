"""Tokens and edits. gecp changes text only by applying edits to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from gecp.system.display import html_block, html_change


class Token(NamedTuple):
    """A token with its code-point offsets in the original text.

    Example:
        >>> token = Token("go", 3, 5)
        >>> "He go."[token.start : token.end]
        'go'
    """

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Sentence:
    """A model's input: the text of one sentence and its tokens.

    Example:
        >>> Sentence("He go.", ("He", "go", ".")).words[1]
        'go'
    """

    text: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Edit:
    """Replaces `text[start:end]`. Offsets count code points of the original text.

    Example:
        >>> apply("He go.", [Edit(3, 5, "goes")])
        'He goes.'
    """

    start: int
    end: int
    replacement: str
    type: str = ""
    """The error type, such as `R:VERB:SVA`. It is empty if unknown."""
    confidence: float = 1.0
    """The model's confidence in the edit, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class TokenEdit:
    """Replaces the tokens from `start` to `end` with `words`. Aligners and models return these.

    Example:
        >>> apply_to_words(["I", "have", "cat"], [TokenEdit(2, 2, ("a",))])
        ['I', 'have', 'a', 'cat']
    """

    start: int
    end: int
    words: tuple[str, ...]
    type: str = ""
    """The error type, such as `M:DET`. It is empty if unknown."""
    confidence: float = 1.0
    """The model's confidence in the edit, from 0 to 1."""


@dataclass(frozen=True)
class Correction:
    """A text, its edits in order, and the result of applying them.

    Example:
        ```python
        (correction,) = gecp.load("best").correct(["He go home."])
        print(correction.corrected, correction.edits)
        ```
    """

    source: str
    corrected: str
    edits: tuple[Edit, ...]

    def _repr_html_(self) -> str:
        pieces, position = [], 0
        for edit in self.edits:
            title = f"{edit.type} {edit.confidence:.2f}".strip()
            pieces += [
                escape(self.source[position : edit.start]),
                html_change("del", self.source[edit.start : edit.end], title),
                html_change("ins", edit.replacement, title),
            ]
            position = edit.end
        return html_block("".join(pieces) + escape(self.source[position:]))


@dataclass(frozen=True)
class Alternative(Correction):
    """One correction in an n-best list, as `Corrector.alternatives` returns it."""

    score: float
    """The log-probability of this correction."""


@dataclass(frozen=True)
class ScoredWord:
    """A word with its code-point offsets and a probability that a model gives it.

    `Corrector.detect` and `Corrector.probabilities` return these.
    """

    text: str
    start: int
    end: int
    probability: float


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits to a text.

    Args:
        text: The original text.
        edits: Edits of that text, in any order.

    Returns:
        The edited text.

    Raises:
        ValueError: Two edits overlap, or an edit lies outside the text.

    Example:
        >>> apply("I have cat.", [Edit(7, 7, "a ")])
        'I have a cat.'
    """
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if not position <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or lies outside the text")
        pieces += [text[position : edit.start], edit.replacement]
        position = edit.end
    return "".join(pieces) + text[position:]


def apply_to_words(words: Sequence[str], edits: Iterable[TokenEdit]) -> list[str]:
    """Apply token edits. If two overlap, as in some gold files, both replacements are kept.

    Args:
        words: The original tokens.
        edits: Edits of those tokens, in any order.

    Returns:
        The edited tokens.

    Example:
        >>> apply_to_words(["He", "go"], [TokenEdit(1, 2, ("goes",))])
        ['He', 'goes']
    """
    result: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        result += [*words[position : edit.start], *edit.words]
        position = max(position, edit.end)
    return [*result, *words[position:]]
