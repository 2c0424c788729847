"""Extracts the prose of HTML with Python's own parser."""

from html import unescape
from html.parser import HTMLParser

import regex

from gecp.correction.documents.views import PLACEHOLDER, View, ViewBuilder
from gecp.system.errors import GecpError

_INLINE = frozenset(
    "a abbr b bdi bdo big br cite data del dfn em font i img ins mark q rp rt ruby s small span "
    "strike strong sub sup time u wbr".split()
)
_CODE = frozenset("code kbd samp var tt math svg".split())
_SKIPPED = frozenset("script style pre textarea template rt".split())
# Character references, and the placeholders of template languages.
_NOT_TEXT = regex.compile(r"&#?\w{1,32};?|(\{\{.{0,500}?\}\}|\{%.{0,500}?%\})|[<>]", regex.DOTALL)


def html_views(text: str, spaced: bool) -> list[View]:
    parser = _Parser(text, spaced)
    parser.feed(text)
    parser.close()
    if parser.hidden:
        tag, line = parser.hidden[0]
        raise GecpError(f"The HTML has no end for <{tag}> of line {line}. Close it, and try again.")
    parser.builder.end_block()
    return parser.builder.views


class _Parser(HTMLParser):
    def __init__(self, text: str, spaced: bool) -> None:
        super().__init__(convert_charrefs=True)
        self.builder = ViewBuilder(text, spaced, reserved="<>&")
        self.hidden: list[tuple[str, int]] = []
        """The open elements whose content is not prose, each with its line."""
        self._text = text
        self._lines = [0, *(match.end() for match in regex.finditer("\n", text))]
        self._data: int | None = None
        """The offset of the text that was just read. The next event shows where that text ends."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._tag(tag, PLACEHOLDER * (tag in _CODE))
        is_next_reading = tag == "rt" and self.hidden  # HTML lets the previous <rt> stay open.
        if (tag in _CODE or tag in _SKIPPED) and not is_next_reading:
            self.hidden.append((tag, self.getpos()[0]))

    def handle_endtag(self, tag: str) -> None:
        self._tag(tag)
        if self.hidden and self.hidden[-1][0] == ("rt" if tag == "ruby" else tag):
            self.hidden.pop()

    def handle_data(self, data: str) -> None:
        if self._data is None and not self.hidden:
            self._data = self._offset()

    def handle_comment(self, data: str) -> None:
        self._end_data(self._offset())
        self.builder.markup()

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def close(self) -> None:
        super().close()
        self._end_data(len(self._text))

    def _tag(self, tag: str, shown: str = "") -> None:
        self._end_data(self._offset())
        if self.hidden:
            return
        if tag in _INLINE or tag in _CODE:
            self.builder.markup(" " if tag == "br" else shown)
        else:
            self.builder.end_block(is_fragment=tag != "p")

    def _end_data(self, end: int) -> None:
        if (start := self._data) is None:
            return
        self._data = None
        for match in _NOT_TEXT.finditer(self._text, start, end):
            self.builder.prose(start, match.start())
            self.builder.markup(PLACEHOLDER if match[1] else unescape(match[0]))
            start = match.end()
        self.builder.prose(start, end)

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column
