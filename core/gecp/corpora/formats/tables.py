"""TSV, MuCGEC and CSV files, with or without a header and a title above it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from gecp.corpora.corpus import Example
from gecp.corpora.formats.cells import is_code, is_list, references_in
from gecp.corpora.formats.columns import ColumnFinder, Row, is_header, no_columns
from gecp.corpora.formats.records import NAME_THEM, TITLE_ROWS, ColumnChoice, make_example
from gecp.system.console import log
from gecp.system.textfile import MAX_LINE, TextFile

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}


class Table:
    """Works out the dialect and the columns once, and then streams the records."""

    def __init__(self, file: TextFile, layout: str | None, choice: ColumnChoice) -> None:
        """`layout` is tsv, mucgec or csv. Without one, it is detected."""
        self._file, self._choice = file, choice
        # Prose has commas too, so a guess of CSV needs a header to confirm it.
        is_guess = layout is None and ".csv" not in file.path.name.lower() and not choice.names
        if layout is None and not _has_tabs(file):
            layout = "csv"
        self._is_csv = layout == "csv"
        self._delimiter = _csv_delimiter(file, choice, is_guess) if self._is_csv else "\t"
        self._quoted = self._is_csv or _spreadsheet_quoting(file)
        self._columns = ColumnFinder(file, self._rows, layout, choice).find()

    def __iter__(self) -> Iterator[Example]:
        columns, first = self._columns, None
        for number, cells in self._rows():
            if number >= columns.first_line and cells != columns.header:
                first = first or (number, len(cells))
                self._check_width(number, cells, *first)
                yield self._example(number, cells)

    def _check_width(self, number: int, cells: list[str], first: int, width: int) -> None:
        columns, delimiter = self._columns, _DELIMITERS[self._delimiter]
        needed = 1 + max(columns.source, min(columns.references or [columns.source + 1]))
        if self._is_csv and not columns.header and len(cells) != width:
            problem = (
                f"{len(cells)} fields, but line {first} has {width}. Quote a text that holds "
                f"a {delimiter}, or add a header row such as source,target."
            )
        elif len(cells) < needed and (not columns.header or len(cells) == 1):
            problem = (
                f"no {delimiter} separates the source from its reference. "
                "Each record is one line: fix or remove this one."
            )
        elif columns.width and any(cell.strip() for cell in cells[columns.width :]):
            problem = (
                f"{len(cells)} fields, but the header has {columns.width}. Name every column, "
                f"and in CSV quote a text that holds a {delimiter}."
            )
        else:
            return
        raise self._file.error(number, problem)

    def _example(self, number: int, cells: list[str]) -> Example:
        file, columns = self._file, self._columns
        cells += [""] * (columns.width - len(cells))
        source, references = cells[columns.source].strip(), list[str]()
        if is_list(source) and "," in source:
            problem = f"the source is a list. Give it as one sentence, or {NAME_THEM}."
            raise file.error(number, problem)
        for column in columns.references or range(columns.source + 1, len(cells)):
            cell = cells[column] if column < len(cells) else ""
            if references and not self._choice.references and is_code(cell, source):
                problem = f"{columns.describe(column)} holds {cell!r}, which is no correction."
                raise file.error(number, f"{problem} Remove it, or {NAME_THEM}.")
            if (listed := references_in(cell, source)) != [cell]:
                notice = f"reading {columns.describe(column)} as lists of references."
                file.warn_once(number, notice)
            references += listed
        given_id = cells[columns.id].strip() if columns.id is not None else ""
        return make_example(given_id or f"{file.path.name}:{number}", source, references)

    def _rows(self) -> Iterator[Row]:
        rows = _csv_rows(self._file, self._delimiter) if self._quoted else _tab_rows(self._file)
        return (row for row in rows if any(cell.strip() for cell in row[1]))


def _has_tabs(file: TextFile) -> bool:
    tabs = ["\t" in line.strip(" ") for _, line in islice(file.lines(), 200) if line.strip()]
    return any(tabs[:TITLE_ROWS]) and 2 * sum(tabs) >= len(tabs) - tabs.index(True)


def _tab_rows(file: TextFile) -> Iterator[Row]:
    return ((number, line.split("\t")) for number, line in file.lines())


def _csv_rows(file: TextFile, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = (line.rstrip(" ") + "\n" for _, line in file.lines())
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise file.error(number, f"this is not valid CSV ({error}). Check its quotes.") from None


def _csv_delimiter(file: TextFile, choice: ColumnChoice, needs_header: bool) -> str:
    """Choose the delimiter that gives a header, or else the most rows of equal width."""
    top = [line for _, line in islice(file.lines(), 200) if line.strip()]

    def fit(delimiter: str) -> tuple[bool, int]:
        try:
            rows = list(csv.reader(top, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return False, 0
        widths = [len(row) for row in rows if len(row) > 1]
        has_header = any(is_header(row, choice) for row in rows[:TITLE_ROWS] if len(row) > 1)
        return has_header, max(map(widths.count, widths), default=0)

    best = max(_DELIMITERS, key=fit)
    if needs_header and not fit(best)[0]:
        raise no_columns(file)
    return best


def _spreadsheet_quoting(file: TextFile) -> bool:
    """Quotation marks in TSV are text, unless the whole file is quoted the way spreadsheets do."""
    doubled, all_quoted, rows = False, True, 0
    for _, cells in _tab_rows(file):
        rows += any(cells)
        for cell in filter(None, cells):
            if '"' not in cell:
                all_quoted = False
            elif not _QUOTED.fullmatch(cell):
                return False
            doubled = doubled or '""' in cell[1:-1]
    quoted = doubled or (all_quoted and rows > 2)
    if quoted:
        log.info(f"{file.name}: its fields are quoted as in a spreadsheet, so gecp unquotes them.")
    return quoted
