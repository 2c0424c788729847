"""Turns edits into LanguageTool's matches, which are never empty, never overlap, and count UTF-16
code units."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import regex

from gecp import Edit
from gecp.plugin import Language
from gecp.plugin.documents import Piece

CONTEXT = 40
"""A match's context has N characters on each side."""
_SENTENCE = 1000
"""A match's sentence is cut N characters from it, or a huge one would be sent with each match."""
SPELLING_RULE = "MORFOLOGIK_RULE_GECP"
"""Editors offer to add a word to the dictionary only if the rule's id starts like this."""
_GRAMMAR = "GRAMMAR", "Grammar", "grammar"
_CATEGORIES = {
    "SPELL": ("TYPOS", "Possible Typo", "misspelling"),
    "PUNCT": ("PUNCTUATION", "Punctuation", "typographical"),
    "ORTH": ("TYPOGRAPHY", "Typography", "typographical"),
}


def explain(edit: Edit, text: str, language: Language) -> str:
    """Return the message that explains an edit of `text` to its writer."""
    return language.explain(edit.type, text[edit.start : edit.end], edit.replacement)


class Matcher:
    def __init__(self, text: str, pieces: Sequence[Piece], language: Language) -> None:
        self._text, self._language = text, language
        self._prose = [(p.start, p.start + len(p.shown)) for p in pieces if p.kind == "text"]
        self._astral = [match.start() for match in regex.finditer(r"[^\0-\uffff]", text)]
        self._sentences = []
        for line in regex.finditer(r"[^\r\n]+", text):
            ends = [0, *self._language.sentence_ends(line[0]), len(line[0])]
            for start, end in pairwise(ends):
                if length := len(line[0][start:end].rstrip()):
                    self._sentences.append((line.start() + start, line.start() + start + length))

    def sentence_ranges(self) -> list[list[int]]:
        return [[*map(self._utf16, span)] for span in self._sentences]

    def matches(self, edits: Sequence[Edit]) -> list[dict[str, Any]]:
        explained: list[tuple[Edit, str]] = []
        for number, edit in enumerate(edits):
            message = explain(edit, self._text, self._language)
            last = explained[-1][0] if explained else None
            high = edits[number + 1].start if number + 1 < len(edits) else len(self._text)
            if edit.start == edit.end:
                edit = self._widened(edit, last.end if last else 0, high)
            # An insertion that has no room to widen is merged with its neighbour.
            if last and last.end == edit.start and edit.start in (edit.end, last.start):
                edit = replace(last, end=edit.end, replacement=last.replacement + edit.replacement)
                message = f"{explained.pop()[1]} {message}"
            explained.append((edit, message))
        return [self._match(edit, message) for edit, message in explained]

    def _widened(self, edit: Edit, low: int, high: int) -> Edit:
        """Extend an insertion over the previous word, or else the next, without crossing markup."""
        at, word = edit.start, r"\w+|\X" if self._language.spaced else r"\X"
        start, end = self._prose[bisect_right(self._prose, at, key=lambda span: span[0]) - 1]
        before = self._text[max(start, low, at - 99) : at]
        after = self._text[at : min(end, high, at + 99)]
        left = regex.findall(word, before)[-1] if before else ""
        right = regex.match(rf"[ \t]*(?:{word})", after)
        if right and not left.strip():
            return replace(edit, end=at + right.end(), replacement=edit.replacement + right[0])
        return replace(edit, start=at - len(left), replacement=left + edit.replacement)

    def _match(self, edit: Edit, message: str) -> dict[str, Any]:
        first, last = max(edit.start - CONTEXT, 0), edit.end + CONTEXT
        offset = self._utf16(edit.start)
        place = {"offset": offset, "length": self._utf16(edit.end) - offset}
        context = regex.sub(r"[\r\n]", " ", self._text[first:last])
        number = max(bisect_right(self._sentences, edit.start, key=lambda span: span[0]) - 1, 0)
        start, end = self._sentences[number]
        sentence = self._text[max(start, edit.start - _SENTENCE) : min(end, edit.end + _SENTENCE)]
        category, name, issue = _CATEGORIES.get(edit.type.rpartition(":")[2], _GRAMMAR)
        description = self._language.describe(edit.type)
        rule = "_".join(["GECP", *regex.findall(r"\w+", edit.type.upper())])
        return {
            "message": message,
            "shortMessage": description,
            "replacements": [{"value": edit.replacement}],
            **place,
            "context": place | {"text": context, "offset": offset - self._utf16(first)},
            "sentence": sentence,
            "type": {"typeName": "UnknownWord" if issue == "misspelling" else "Other"},
            "rule": {
                "id": SPELLING_RULE if issue == "misspelling" else rule,
                "description": description,
                "issueType": issue,
                "category": {"id": category, "name": name},
            },
            "ignoreForIncompleteSentence": False,
            "contextForSureMatch": 0,
        }

    def _utf16(self, offset: int) -> int:
        return offset + bisect_left(self._astral, offset)
