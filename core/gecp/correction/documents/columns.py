"""Corrects one column of a table, and leaves every other character of the file as it was."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gecp.corpora.formats.records import TITLE_ROWS
from gecp.system.errors import GecpError, unknown_name_error
from gecp.text.edits import Edit

DELIMITERS = {".csv": ",;\t|", ".tsv": "\t", ".tab": "\t", ".jsonl": "", ".ndjson": ""}
"""The delimiters that a table with each suffix may have. JSON Lines has none."""
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[][{}:,]')


class Cell(NamedTuple):
    start: int
    end: int
    text: str
    write: Callable[[str], str]
    """Quotes a new text as the file quotes this cell."""


def find_cells(table: str, suffix: str, column: str) -> list[Cell]:
    """Find a column by its name in the header, or by its key in JSON Lines."""
    if not (delimiters := DELIMITERS[suffix]):
        return _json_cells(table, column)
    column = column.strip().lower()
    line = _header_line(table, column, delimiters)
    header, *rows = _rows(table, line.start(), max(delimiters, key=line[0].count), suffix == ".csv")
    names = [cell.text.strip().lower() for cell in header]
    if column not in names:
        raise unknown_name_error("column", column, names)
    if names.count(column) > 1:
        raise GecpError(f"Two columns are named {column!r}. Rename one of them.")
    if wide := next((row for row in rows if any(c.text for c in row[len(header) :])), None):
        problem = f"has {len(wide)} cells, and the header {len(header)}. Check its quotes."
        raise GecpError(f"Line {_line_at(table, wide[0].start)} {problem}")
    index = names.index(column)
    return [row[index] for row in rows if index < len(row)]


def cell_edits(cells: Sequence[Cell], corrected: Sequence[str]) -> list[Edit]:
    """Return the edits of the file that put the corrected texts into the cells."""
    changed = ((cell, new) for cell, new in zip(cells, corrected, strict=True) if new != cell.text)
    return [Edit(cell.start, cell.end, cell.write(new)) for cell, new in changed]


def _header_line(table: str, column: str, delimiters: str) -> re.Match[str]:
    """Return the first line that names the column, since a title may stand above it."""
    if not (top := list(islice(re.finditer(r"[^\r\n]+", table), TITLE_ROWS))):
        raise GecpError("The table is empty. Check the path.")
    name = re.compile(rf'(?:^|[{delimiters}])[ "]*{re.escape(column)}[ "]*(?:$|[{delimiters}])')
    return next((line for line in top if name.search(line[0].lower())), top[0])


def _rows(table: str, position: int, delimiter: str, is_csv: bool) -> Iterator[list[Cell]]:
    """In TSV, quotation marks are text. Blank lines are no rows."""
    mark = re.escape(delimiter)
    quoted, plain = r' *"(?P<quoted>(?:[^"]|"")*+)" *|(?! *")' * is_csv, rf"[^{mark}\r\n]*"
    field = re.compile(rf"(?P<cell>{quoted}{plain})(?P<after>{mark}|[\r\n]+|\Z)")

    def as_needed(text: str) -> str:
        return _quote(text) if is_csv and re.search(rf'[{mark}"]', text) else text

    row: list[Cell] = []
    while match := field.match(table, position):
        if is_csv and (text := match["quoted"]) is not None:
            row.append(Cell(*match.span("quoted"), text.replace('""', '"'), _escape))
        else:
            row.append(Cell(*match.span("cell"), match["cell"], as_needed))
        position = match.end()
        if match["after"] != delimiter:
            yield row
            row = []
            if position == len(table):
                return
    raise GecpError(f"Line {_line_at(table, position)} is not valid CSV. Check its quotes.")


def _escape(text: str) -> str:
    return text.replace('"', '""')


def _quote(text: str) -> str:
    return f'"{_escape(text)}"'


def _json_cells(table: str, key: str) -> list[Cell]:
    cells, keys = [], dict[str, None]()
    for line in re.finditer(r"[^\s][^\r\n]*", table):
        try:
            keys |= dict.fromkeys(json.loads(line[0]).keys())
        except (ValueError, AttributeError, RecursionError):
            number = _line_at(table, line.start())
            raise GecpError(f"Line {number} is no JSON object. Give one on each line.") from None
        depth, before = 0, ["", ""]
        for token in _JSON_TOKEN.finditer(table, *line.span()):
            is_value = depth == 1 and token[0][0] == '"' and before[1] == ":"
            if is_value and json.loads(before[0]) == key:
                write = _escaped_json if "\\u" in token[0] else _plain_json
                cells.append(Cell(*token.span(), json.loads(token[0]), write))
            depth += (token[0] in "[{") - (token[0] in "]}")
            before = [before[1], token[0]]
    if key not in keys:
        raise unknown_name_error("key", key, keys)
    if not cells:
        raise GecpError(f"The key {key!r} holds no text. Name a key whose values are strings.")
    return cells


def _escaped_json(text: str) -> str:
    return json.dumps(text)


def _plain_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _line_at(table: str, position: int) -> int:
    return table.count("\n", 0, position) + 1
