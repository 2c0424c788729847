"""Edits as LanguageTool's matches: never empty, never overlapping, and in UTF-16 code units."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import regex

from gecp import Edit
from gecp.plugin import Toolkit
from gecp.plugin.documents import Piece

CONTEXT = 40  # characters on each side
_SENTENCE = 1000  # likewise, or one endless sentence would be sent with each of its matches
_GRAMMAR = "GRAMMAR", "Grammar", "grammar"
_CATEGORIES = {
    "SPELL": ("TYPOS", "Possible Typo", "misspelling"),
    "PUNCT": ("PUNCTUATION", "Punctuation", "typographical"),
    "ORTH": ("TYPOGRAPHY", "Typography", "typographical"),
}


class Matcher:
    def __init__(self, text: str, pieces: Sequence[Piece], toolkit: Toolkit) -> None:
        self._text, self._language = text, toolkit.language
        self._prose = [(p.start, p.start + len(p.shown)) for p in pieces if p.kind == "text"]
        self._astral = [match.start() for match in regex.finditer(r"[^\0-\uffff]", text)]
        self._sentences = []
        for line in regex.finditer(r"[^\r\n]+", text):
            ends = [0, *self._language.sentence_ends(line[0]), len(line[0])]
            for start, end in pairwise(ends):
                if own := line[0][start:end].rstrip():
                    self._sentences.append((line.start() + start, line.start() + start + len(own)))

    def sentence_ranges(self) -> list[list[int]]:
        return [[*map(self._units, span)] for span in self._sentences]

    def matches(self, edits: Sequence[Edit]) -> list[dict[str, Any]]:
        found: list[tuple[Edit, str]] = []
        for number, edit in enumerate(edits):
            message = self._language.explain(
                edit.type, self._text[edit.start : edit.end], edit.replacement
            )
            low = found[-1][0].end if found else 0
            high = edits[number + 1].start if number + 1 < len(edits) else len(self._text)
            edit = self._widened(edit, low, high) if edit.start == edit.end else edit
            if (
                found
                and low == edit.start
                and (edit.start == edit.end or found[-1][0].start == low)
            ):
                last, earlier = found.pop()  # An insertion with no room joins its neighbour.
                edit = replace(last, end=edit.end, replacement=last.replacement + edit.replacement)
                message = f"{earlier} {message}"
            found.append((edit, message))
        return [self._match(*own) for own in found]

    def _widened(self, edit: Edit, low: int, high: int) -> Edit:
        """Over the word before it, or else the one after, within its own stretch of text."""
        at, word = edit.start, r"\w+|\X" if self._language.spaced else r"\X"
        start, end = self._prose[bisect_right(self._prose, at, key=lambda span: span[0]) - 1]
        before, after = (
            self._text[max(start, low, at - 99) : at],
            self._text[at : min(end, high, at + 99)],
        )
        left = regex.findall(word, before)[-1] if before else ""
        right = regex.match(rf"[ \t]*(?:{word})", after)
        if right and not left.strip():
            return replace(edit, end=at + right.end(), replacement=edit.replacement + right[0])
        return replace(edit, start=at - len(left), replacement=left + edit.replacement)

    def _match(self, edit: Edit, message: str) -> dict[str, Any]:
        first, last = max(edit.start - CONTEXT, 0), edit.end + CONTEXT
        offset = self._units(edit.start)
        place = {"offset": offset, "length": self._units(edit.end) - offset}
        context = regex.sub(r"[\r\n]", " ", self._text[first:last])
        number = max(bisect_right(self._sentences, edit.start, key=lambda span: span[0]) - 1, 0)
        opens, closes = self._sentences[number]
        sentence = self._text[
            max(opens, edit.start - _SENTENCE) : min(closes, edit.end + _SENTENCE)
        ]
        category, name, issue = _CATEGORIES.get(edit.type.rpartition(":")[2], _GRAMMAR)
        description = self._language.describe(edit.type)
        return {
            "message": message,
            "shortMessage": description,
            "replacements": [{"value": edit.replacement}],
            **place,
            "context": place | {"text": context, "offset": offset - self._units(first)},
            "sentence": sentence,
            "type": {"typeName": "UnknownWord" if issue == "misspelling" else "Other"},
            "rule": {
                "id": "_".join(["GECP", *regex.findall(r"\w+", edit.type.upper())]),
                "description": description,
                "issueType": issue,
                "category": {"id": category, "name": name},
            },
            "ignoreForIncompleteSentence": False,
            "contextForSureMatch": 0,
        }

    def _units(self, offset: int) -> int:
        return offset + bisect_left(self._astral, offset)
