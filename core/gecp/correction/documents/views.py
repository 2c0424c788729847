"""Views: the prose of a block of a document, and the way back from its edits to the document."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import Literal, NamedTuple

import regex

from gecp.text.edits import Edit

_LINE_END = regex.compile(r"(?<![^\S\r\n])([^\S\r\n]*+[\r\n]\s*+)")


PLACEHOLDER = "X"
"""The word that a corrector reads in place of code or a formula."""


class Piece(NamedTuple):
    """A stretch of a document, and the text that a corrector reads for it."""

    kind: Literal["text", "wrap", "markup"]
    """The role of the piece. Only text may change. A wrap is a line end inside a sentence."""
    start: int
    """The offset of the piece in the document."""
    shown: str
    """The text that the corrector reads."""


class View:
    """A block of a document as a corrector reads it.

    Args:
        pieces: The block's text, line ends and markup, in order.
        is_fragment: Whether the block is no full sentence, such as a heading. Nothing is added at
            the end of a fragment.
        reserved: The characters that would be markup if an edit wrote them.
    """

    def __init__(
        self, pieces: Iterable[Piece], is_fragment: bool = False, reserved: str = ""
    ) -> None:
        self._reserved = reserved
        self._pieces = list(pieces)
        self._is_fragment = is_fragment
        self._offsets = list(accumulate((len(p.shown) for p in self._pieces), initial=0))
        self.text = "".join(piece.shown for piece in self._pieces)
        """The text to correct."""

    def restore(self, edit: Edit) -> list[Edit] | None:
        """Turn an edit of the view's text into edits of the document.

        Args:
            edit: An edit of `text`.

        Returns:
            The document's edits, or None if the edit would change markup or empty a line.
        """
        if (old := self.text[edit.start : edit.end]) == edit.replacement:
            return []
        if any(edit.replacement.count(mark) > old.count(mark) for mark in self._reserved):
            return None
        if self._is_fragment and edit.start == len(self.text.rstrip()):
            return []
        if edit.start == edit.end:
            first = max(bisect_left(self._offsets, edit.start) - 1, 0)
            near = range(first, min(bisect_right(self._offsets, edit.start), len(self._pieces)))
            hosts = [n for n in near if self._pieces[n].kind == "text"]
            return [self._moved(edit, hosts[0])] if hosts else None
        first = bisect_right(self._offsets, edit.start) - 1
        inside = range(first, bisect_left(self._offsets, edit.end))
        kinds = [self._pieces[n].kind for n in inside]
        if kinds == ["text"]:
            rest = self.text[self._offsets[first] : edit.start] + edit.replacement
            rest += self.text[edit.end : self._offsets[first + 1]]
            is_emptied = not rest.strip() and self._pieces[first].shown.strip()
            return None if is_emptied else [self._moved(edit, first)]
        if "markup" in kinds or kinds.count("wrap") != 1:
            return None
        return self._across(edit, inside[kinds.index("wrap")])

    def _moved(self, edit: Edit, number: int) -> Edit:
        shift = self._pieces[number].start - self._offsets[number]
        return replace(edit, start=edit.start + shift, end=edit.end + shift)

    def _across(self, edit: Edit, wrap: int) -> list[Edit] | None:
        """Split an edit at a line end, which moves to a space in the new text or beside it."""
        start, end, new = edit.start, edit.end, edit.replacement
        gap = self._pieces[wrap].shown
        if gap and " " not in new:
            if self.text[start - 1 : start] == " " and (not new or self.text[end : end + 1] != " "):
                start, new = start - 1, f" {new}"
            elif self.text[end : end + 1] == " ":
                end, new = end + 1, f"{new} "
            else:
                return None
        left, _, right = new.partition(" ") if gap else (new, "", "")
        halves = (start, self._offsets[wrap], left), (self._offsets[wrap + 1], end, right)
        edits = []
        for (first, last, text), host in zip(halves, (wrap - 1, wrap + 1), strict=True):
            half = replace(edit, start=first, end=last, replacement=text)
            if self._pieces[host].kind != "text" and (first < last or text):
                return None
            if first == last:
                edits += [self._moved(half, host)] * bool(text)
            elif (restored := self.restore(half)) is not None and self._within(half, host):
                edits += restored
            else:
                return None
        return edits

    def _within(self, edit: Edit, number: int) -> bool:
        return self._offsets[number] <= edit.start and edit.end <= self._offsets[number + 1]


def wrap_between(left: str, right: str, start: int, spaced: bool) -> Piece:
    """Make the piece for a line end. In an unspaced language, only Latin words get a space."""
    return Piece("wrap", start, " " * (spaced or (left[-1:] + right[:1]).isascii()))


class ViewBuilder:
    """Collects a parser's prose and markup into views, one for each block."""

    def __init__(self, text: str, spaced: bool, reserved: str) -> None:
        self.views: list[View] = []
        self._text, self._spaced, self._reserved = text, spaced, reserved
        self._pieces: list[Piece] = []

    def prose(self, start: int, end: int) -> None:
        """Add a stretch of the document's text, in which line ends are only wrapping."""
        for number, part in enumerate(_LINE_END.split(self._text[start:end])):
            if number % 2:
                left = self._pieces[-1].shown if self._pieces else ""
                right = self._text[start + len(part) : start + len(part) + 1]
                self._pieces.append(wrap_between(left, right, start, self._spaced))
            elif part:
                self._pieces.append(Piece("text", start, part))
            start += len(part)

    def markup(self, shown: str = "") -> None:
        """Add markup, which must not change. The corrector reads `shown` in its place."""
        self._pieces.append(Piece("markup", 0, shown))

    def end_block(self, is_fragment: bool = False) -> None:
        pieces, self._pieces = self._pieces, []
        if any(piece.kind == "text" and piece.shown.strip() for piece in pieces):
            edge = Piece("markup", 0, "")  # A wrap needs a piece on each side.
            self.views.append(View([edge, *pieces, edge], is_fragment, self._reserved))
