"""Extracts the sentences of plain text, which may run over several lines."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from unicodedata import east_asian_width

import regex

from gecp.correction.documents.tables import is_table
from gecp.correction.documents.views import Piece, View, wrap_between
from gecp.system.console import log

LINE = regex.compile(r"([^\r\n]*)(?:\r\n|\r|\n|$)")
_ENDED = regex.compile(r"""[.!?…:。！？：]["'”’»)\]）」]*$""")
_ITEM = regex.compile(r"(?:[-*+•>#|]+|\(?(?:\d{1,3}|[a-z])[.)])\s|\d{1,3}、")
_FULL = range(55, 121)  # The widths, in columns, of a line that has reached a margin.
_WRAPPED = 0.25  # If a smaller share of lines runs on, the lines are a list of sentences.


def paragraph_views(text: str, kind: str, spaced: bool) -> Iterator[View]:
    for is_text, group in groupby(LINE.finditer(text), lambda line: bool(line[1].strip())):
        if not is_text:
            continue
        lines = list(group)
        if kind == "auto" and is_table([line[1] for line in lines]):
            # The message quotes nothing, because a server's log must not hold its users' text.
            log.warning(f"Leaving {len(lines):,} line(s) unchecked, which look like a table.")
        else:
            yield from _views(lines, kind, spaced)


def _views(lines: Sequence[regex.Match[str]], kind: str, spaced: bool) -> Iterator[View]:
    """Yield the views of one paragraph, which is the lines between two blank lines."""
    joins = [runs_on(a[1], b[1], lines[0][1].lstrip(), kind) for a, b in pairwise(lines)]
    if kind == "auto" and sum(joins) < _WRAPPED * len(joins):
        joins = [False] * len(joins)
    pieces: list[Piece] = []
    for line, continues in zip(lines, [*joins, False], strict=True):
        stripped = line[1].strip()
        if pieces:
            pieces.append(wrap_between(pieces[-1].shown, stripped, line.start(), spaced))
        pieces.append(Piece("text", line.end(1) - len(line[1].lstrip()), stripped))
        if not continues:
            yield View(pieces)
            pieces = []


def runs_on(line: str, following: str, opening: str, kind: str) -> bool:
    """Tell whether a sentence continues on the next line. `opening` starts its paragraph."""
    line, following = line.rstrip(), following.strip()
    if kind == "lines" or not (line and following) or _ITEM.match(following):
        return False
    if kind == "paragraphs":
        return True
    if _ENDED.search(line[-8:]) or "\t" in line.strip():
        return False
    # In a list of lower-case sentences, a lower-case letter is no sign of wrapping.
    if following[0].islower() and not opening[:1].islower():
        return True
    return len(line) < _FULL.stop and sum(1 + (east_asian_width(c) in "WF") for c in line) in _FULL
