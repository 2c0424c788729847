"""Plain text whose sentences may run over several lines."""

from collections.abc import Iterator
from unicodedata import east_asian_width

import regex

from gecp.documents.views import Piece, View, wrap_between

LINE = regex.compile(r"([^\r\n]*)(?:\r\n|\r|\n|$)")
_ENDED = regex.compile(r"""[.!?…:。！？：]["'”’»)\]）」]*$""")
_ITEM = regex.compile(r"(?:[-*+•>#|]+|\(?(?:\d{1,3}|[a-z])[.)])\s|\d{1,3}、")
_FULL = range(55, 121)  # columns of a line that has reached a margin


def paragraph_views(text: str, kind: str, spaced: bool) -> Iterator[View]:
    pieces: list[Piece] = []
    previous = ""
    for match in LINE.finditer(text):
        line, own = match[1], match[1].strip()
        if pieces and not runs_on(previous, line, pieces[0].shown, kind):
            yield View(pieces)
            pieces = []
        if pieces:
            pieces.append(wrap_between(pieces[-1].shown, own, match.start(), spaced))
        if own:
            pieces.append(Piece("text", match.start() + len(line) - len(line.lstrip()), own))
        previous = line
    if pieces:
        yield View(pieces)


def runs_on(line: str, following: str, opening: str, kind: str) -> bool:
    """Whether a sentence goes on in the next line. `opening` is how its paragraph began."""
    line, following = line.rstrip(), following.strip()
    if kind == "lines" or not (line and following) or _ITEM.match(following):
        return False
    if kind == "paragraphs":
        return True
    if _ENDED.search(line[-8:]) or "\t" in line.strip():
        return False
    # In a list of lower-case sentences, a small letter says nothing.
    if following[0].islower() and not opening[:1].islower():
        return True
    return len(line) < _FULL.stop and sum(1 + (east_asian_width(c) in "WF") for c in line) in _FULL
