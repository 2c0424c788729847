"""The spans of a text that no model may edit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from gecp.text.codespans import (
    CODE,
)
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
        """Keep the edits that change no protected span and insert nothing inside one."""
        return [edit for edit in edits if self._is_free(tokens, edit)]

    def allow_whole(self, tokens: Sequence[Token], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """Filter as `allow` does, and also drop the edits that are linked to a dropped edit."""
        if len(free := set(self.allow(tokens, edits))) == len(edits):
            return list(edits)
        groups = linked_groups([token.text for token in tokens], edits, self.spaced)
        return sort_edits([edit for group in groups if free.issuperset(group) for edit in group])

    def _is_free(self, tokens: Sequence[Token], edit: TokenEdit) -> bool:
        start, end = offsets(tokens, edit)
        if any(self.covered[start:end]) or (start == end and self.inside[start]):
            return False
        # A tab may separate a table's cells. Only a word substitution is sure to preserve it.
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
        if listed := [
            bare_phrase for phrase in phrases if (bare_phrase := self._bare(phrase)[0].strip())
        ]:
            pattern = r"(?<!\w)\L<phrases>(?!\w)" if language.spaced else r"\L<phrases>"
            self._phrases = regex.compile(pattern, regex.IGNORECASE, phrases=listed)

    def spans(self, text: str) -> ProtectedSpans:
        spans = [match.span() for pattern in self._patterns for match in pattern.finditer(text)]
        if self._phrases:
            bare, positions = self._bare(text)
            matches = self._phrases.finditer(bare, overlapped=True)
            spans += [(positions[m.start()], positions[m.end() - 1] + 1) for m in matches]
        covered, inside = bytearray(len(text)), bytearray(len(text) + 1)
        for start, end in spans:
            covered[start:end] = b"\1" * (end - start)
            inside[start + 1 : end] = b"\1" * (end - start - 1)
        return ProtectedSpans(text, self._language.spaced, covered, inside)

    def _bare(self, text: str) -> tuple[str, list[int]]:
        """Return the text in which phrases are matched, and each character's offset in `text`.

        The text is normalised. Each run of white space becomes one space, or none in a language
        without spaces.
        """
        normalized = normalize_text(text, self._language.conventions)
        kept = r"\S|(?<!\s)\s(?!\s*(?:n't|'\p{L}))" if self._language.spaced else r"\S"
        positions = [match.start() for match in regex.finditer(kept, normalized)]
        characters = (" " if normalized[at].isspace() else normalized[at] for at in positions)
        return "".join(characters), positions
