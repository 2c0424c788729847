"""The spans of a text that no model may edit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from gecp.edits import Token, TokenEdit
from gecp.language import Language
from gecp.spacing import offsets
from gecp.tokenizers import EMAIL, URL

_ALWAYS = (
    URL,
    EMAIL,
    r"(?P<ticks>`++)[^`\n]+(?P=ticks)",
    r"\d+(?:[.,:/-]\d+)*",
    r"</?[A-Za-z][\w-]*/?>|\[[A-Z]{3,}\]|\$[A-Z_]{2,}",  # markup, and what looks like a model's
    r"[\p{So}\p{Cf}\p{Co}\p{Cn}\p{Cs}]|[^\P{Cc}\s]",  # symbols and invisible characters
    r"[\u0300-\u036f]",  # a word with a combining accent would come back in another form
)


@dataclass(frozen=True)
class ProtectedSpans:
    covered: bytearray
    """For each character, whether it is protected."""
    inside: bytearray
    """For each offset, whether it lies within one span."""

    def allow(self, tokens: Sequence[Token], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """The edits that change no protected span and insert nothing inside one."""

        def is_free(edit: TokenEdit) -> bool:
            start, end = offsets(tokens, edit)
            return not any(self.covered[start:end]) if start < end else not self.inside[start]

        return [edit for edit in edits if is_free(edit)]


class Protection:
    def __init__(self, language: Language, phrases: Iterable[str] = ()) -> None:
        self._patterns = [regex.compile("|".join(filter(None, (*_ALWAYS, language.protected))))]
        if listed := [phrase.strip() for phrase in phrases if phrase.strip()]:
            pattern = r"(?<!\w)\L<phrases>(?!\w)" if language.spaced else r"\L<phrases>"
            self._patterns.append(regex.compile(pattern, regex.IGNORECASE, phrases=listed))

    def spans(self, text: str) -> ProtectedSpans:
        covered, inside = bytearray(len(text)), bytearray(len(text) + 1)
        for pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = match.span()
                covered[start:end] = b"\1" * (end - start)
                inside[start + 1 : end] = b"\1" * (end - start - 1)
        return ProtectedSpans(covered, inside)
