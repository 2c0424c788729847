"""Recognizes lines that form a table, whose cells and delimiters are not sentences."""

import csv
from collections.abc import Sequence

import regex

_LIST_MARKER = regex.compile(r"^(?:[-*+•◦▪]|\(?(?:\d{1,3}|[A-Za-z])[.)])\t")
# In prose, a space follows a comma or a semicolon, except within a number.
_DELIMITERS = {
    "\t": r"\t",
    "|": r"\|",
    ",": r",(?!\s|$|(?<=\d,)\d{3}(?!\d)|[\"'”’] |(?<=\p{Han},)\p{Han})",
    ";": r";(?!\s|$|(?<=\p{Han};)\p{Han})",
}


def is_table(lines: Sequence[str]) -> bool:
    """Tell whether nearly all the lines, none of which is blank, have the same number of cells.

    A single line counts as a table only if it has three or more cells and the first is a number.
    """
    bare = [_LIST_MARKER.sub("", line.strip(), 1) for line in lines]
    for delimiter, pattern in _DELIMITERS.items():
        if not bare or 2 * sum(bool(regex.search(pattern, line)) for line in bare) <= len(bare):
            continue
        try:
            rows = list(csv.reader(bare, delimiter=delimiter))
        except csv.Error:
            continue
        widths = [len(row) for row in rows]
        if len(rows) == 1 and (widths[0] < 3 or not rows[0][0].isdecimal()):
            continue
        usual = max(set(widths), key=widths.count)
        if usual > 1 and widths.count(usual) >= 0.8 * len(widths):
            return True
    return False
