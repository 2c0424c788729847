"""Text is never rewritten, only edited. These are the values that say how."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Token(NamedTuple):
    """A token, and its code-point offsets in the text that it came from."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Sentence:
    """What a model reads: a sentence as it was written, and its tokens."""

    text: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Edit:
    """Replace `text[start:end]`. Offsets count code points of the untouched text."""

    start: int
    end: int
    replacement: str
    type: str = ""
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class TokenEdit:
    """Replace `words[start:end]`. Aligners and models speak in these."""

    start: int
    end: int
    words: tuple[str, ...]
    type: str = ""
    confidence: float = 1.0


@dataclass(frozen=True)
class Correction:
    """A text, its edits in order, and the result of applying them."""

    source: str
    corrected: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Alternative(Correction):
    """One correction of an n-best list."""

    score: float
    """Its log-probability."""


@dataclass(frozen=True)
class ScoredWord:
    """A word of a text, with a probability that a model gives it."""

    text: str
    start: int
    end: int
    probability: float


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if not position <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or lies outside the text")
        pieces += [text[position : edit.start], edit.replacement]
        position = edit.end
    return "".join(pieces) + text[position:]


def apply_to_words(words: Sequence[str], edits: Iterable[TokenEdit]) -> list[str]:
    """Apply token edits. Of two that overlap, as in untidy gold files, both replacements stay."""
    result: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        result += [*words[position : edit.start], *edit.words]
        position = max(position, edit.end)
    return [*result, *words[position:]]
