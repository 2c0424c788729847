"""The spans of a text that no model may edit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from gecp.text.codespans import CODE
from gecp.text.conventions import normalize_text
from gecp.text.edits import Token, TokenEdit
from gecp.text.language import Language
from gecp.text.linking import is_word_swap, linked_groups, sort_edits
from gecp.text.spacing import offsets
from gecp.text.tokenizers import EMAIL, URL

_ALWAYS = (
    URL,
    EMAIL,
    r"(?P<ticks>`++)[^`\n]+(?P=ticks)",
    r"\d+(?:(?:[.,:/'’~–．，：／－～-]|[ \u00a0\u2009\u202f](?=\d{3}(?!\d)))\d+)*[%％‰]?",
    r"\[[A-Z]{3,}\]",  # what looks like a model's own token
    r"[\p{So}\p{Cf}\p{Co}\p{Cn}\p{Cs}]|[^\P{Cc}\s]",  # symbols and invisible characters
    r"[\u0300-\u036f]",  # a word with a combining accent would come back in another form
)


@dataclass(frozen=True)
class ProtectedSpans:
    text: str
    spaced: bool
    covered: bytearray
    """For each character, whether it is protected."""
    inside: bytearray
    """For each offset, whether it lies within one span."""

    def allow(self, tokens: Sequence[Token], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """The edits that change no protected span and insert nothing inside one."""
        return [edit for edit in edits if self._is_free(tokens, edit)]

    def allow_whole(self, tokens: Sequence[Token], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """The same, without the edits that only make sense beside one that is not allowed."""
        if len(free := set(self.allow(tokens, edits))) == len(edits):
            return list(edits)
        found = linked_groups([token.text for token in tokens], edits, self.spaced)
        return sort_edits([edit for group in found if free.issuperset(group) for edit in group])

    def _is_free(self, tokens: Sequence[Token], edit: TokenEdit) -> bool:
        start, end = offsets(tokens, edit)
        if any(self.covered[start:end]) or (start == end and self.inside[start]):
            return False
        # A tab may part a table's cells, and only a word for a word is sure to leave it alone.
        near = tokens[max(edit.start - 1, 0) : edit.end + 1]
        if not near or "\t" not in self.text[near[0].start : near[-1].end]:
            return True
        return "\t" not in self.text[start:end] and is_word_swap([t.text for t in tokens], edit)


class Protection:
    def __init__(self, language: Language, phrases: Iterable[str] = ()) -> None:
        self._language = language
        always = regex.compile("|".join(filter(None, (*_ALWAYS, language.protected))))
        self._patterns = [always, CODE]
        self._phrases = None
        if listed := [own for phrase in phrases if (own := self._bare(phrase)[0].strip())]:
            pattern = r"(?<!\w)\L<phrases>(?!\w)" if language.spaced else r"\L<phrases>"
            self._phrases = regex.compile(pattern, regex.IGNORECASE, phrases=listed)

    def spans(self, text: str) -> ProtectedSpans:
        found = [match.span() for pattern in self._patterns for match in pattern.finditer(text)]
        if self._phrases:
            bare, places = self._bare(text)
            matches = self._phrases.finditer(bare, overlapped=True)
            found += [(places[match.start()], places[match.end() - 1] + 1) for match in matches]
        covered, inside = bytearray(len(text)), bytearray(len(text) + 1)
        for start, end in found:
            covered[start:end] = b"\1" * (end - start)
            inside[start + 1 : end] = b"\1" * (end - start - 1)
        return ProtectedSpans(text, self._language.spaced, covered, inside)

    def _bare(self, text: str) -> tuple[str, list[int]]:
        """Text as phrases are matched: normalised, and with one space for any white space, or
        none where spaces mean nothing. Each of its characters comes with its offset in `text`."""
        normal = normalize_text(text, self._language.conventions)
        kept = r"\S|(?<!\s)\s(?!\s*(?:n't|'\p{L}))" if self._language.spaced else r"\S"
        places = [match.start() for match in regex.finditer(kept, normal)]
        return "".join(" " if normal[at].isspace() else normal[at] for at in places), places
