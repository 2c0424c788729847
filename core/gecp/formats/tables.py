"""TSV, MuCGEC and CSV files, with or without a header and a title above it."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from gecp.console import log
from gecp.corpus import Example
from gecp.errors import GecpError
from gecp.formats.records import (
    ID_NAMES,
    REFERENCE_NAMES,
    SOURCE_NAMES,
    column_name,
    make_example,
)
from gecp.formats.textfile import MAX_LINE, TextFile

TITLE_ROWS = 10  # how far down the header or the first record may be
_ID = re.compile(r"[A-Za-z_.:#-]*\d[A-Za-z0-9_.:#-]*|\S+:\d+(?:#\d+)?")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class _Columns:
    first_line: int
    id: int | None
    source: int
    references: tuple[int, ...] | None
    """None for all that follow the source."""
    header: list[str] | None = None
    """Files that were joined repeat it."""

    @property
    def width(self) -> int:
        return len(self.header or ())


class Table:
    """Works out the dialect and the columns once, and then streams the records."""

    def __init__(self, file: TextFile, layout: str | None) -> None:
        """`layout` is tsv, mucgec or csv. Without one, it is detected."""
        self._file = file
        guessed = layout is None and ".csv" not in file.path.name.lower()
        if layout is None and not _has_tabs(file):
            layout = "csv"
        # Prose has commas too, so a guess of CSV needs a header to confirm it.
        self._delimiter = _csv_delimiter(file, needs_header=guessed) if layout == "csv" else "\t"
        self._quoted = layout == "csv" or _spreadsheet_quoting(file)
        self._columns = self._from_header() or self._from_content(layout)

    def __iter__(self) -> Iterator[Example]:
        file, columns = self._file, self._columns
        for number, cells in self._rows():
            if number < columns.first_line or cells == columns.header:
                continue
            if len(cells) < columns.source + 2 and (not columns.header or len(cells) == 1):
                raise file.error(
                    number,
                    f"no {_name(self._delimiter)} separates the source from its reference. "
                    "Each record is one line: mend or remove this one.",
                )
            if columns.width and any(cell.strip() for cell in cells[columns.width :]):
                raise file.error(
                    number,
                    f"{len(cells)} fields, but the header has {columns.width}. Name every column, "
                    f"and in CSV quote a text that holds a {_name(self._delimiter)}.",
                )
            cells += [""] * (columns.width - len(cells))
            wanted = columns.references or range(columns.source + 1, len(cells))
            own_id = cells[columns.id].strip() if columns.id is not None else ""
            name = own_id or f"{file.path.name}:{number}"
            yield make_example(name, cells[columns.source], (cells[i] for i in wanted))

    def _rows(self) -> Iterator[Row]:
        rows = _csv_rows(self._file, self._delimiter) if self._quoted else _tab_rows(self._file)
        return (row for row in rows if any(cell.strip() for cell in row[1]))

    def _from_header(self) -> _Columns | None:
        for above, (number, cells) in enumerate(islice(self._rows(), TITLE_ROWS)):
            if not _is_header(cells):
                continue
            names = [column_name(cell) for cell in cells]
            sources = [i for i, name in enumerate(names) if name in SOURCE_NAMES]
            references = tuple(i for i, name in enumerate(names) if name in REFERENCE_NAMES)
            ids = [i for i, name in enumerate(names) if name in ID_NAMES]
            if len(sources) > 1:
                twins = " and ".join(repr(cells[i].strip()) for i in sources)
                raise self._file.error(number, f"{twins} could both be the source. Rename one.")
            used = {*sources, *references, *ids}
            if unused := [c.strip() for i, c in enumerate(cells) if c.strip() and i not in used]:
                log.info(f"{self._file.name}: not using the columns {', '.join(unused)}.")
            self._note_title(above)
            return _Columns(number + 1, ids[0] if ids else None, sources[0], references, cells)
        return None

    def _from_content(self, layout: str | None) -> _Columns:
        top = list(islice(self._rows(), TITLE_ROWS))
        above = next((i for i, (_, cells) in enumerate(top) if len(cells) > 1), None)
        if above is None:
            raise _no_columns(self._file)
        # A spreadsheet pads a title with empty cells. A blank row below tells it from a record.
        for index, ((number, cells), (below, _)) in enumerate(pairwise(top), 1):
            if any(cell.strip() for cell in cells[1:]):
                break
            above = index if below > number + 1 and len(top[index][1]) > 1 else above
        self._note_title(above)
        first, width = top[above][0], len(top[above][1])
        rows = numbered = 0
        odd = None
        for number, cells in self._rows():
            if number < first:
                continue
            if layout == "csv" and len(cells) != width:
                raise self._file.error(
                    number,
                    f"{len(cells)} fields, but line {first} has {width}. Quote a text that holds "
                    f"a {_name(self._delimiter)}, or add a header row such as source,target.",
                )
            rows += 1
            if _ID.fullmatch(cells[0].strip()) and cells[1:] != cells[:1]:
                numbered += 1
            elif odd is None:
                odd = number
        if layout in ("tsv", "mucgec"):
            has_ids = layout == "mucgec"
        elif odd and 2 * numbered > rows:
            raise self._file.error(
                odd,
                "most rows are an id, a source and references, but this one is not. Mend it, "
                "or choose with --layout tsv or --layout mucgec.",
            )
        else:
            has_ids = odd is None
        return _Columns(first, 0 if has_ids else None, int(has_ids), None)

    def _note_title(self, rows: int) -> None:
        if rows:
            log.info(f"{self._file.name}: taking the first {rows} row(s) for a title.")


def _is_header(cells: list[str]) -> bool:
    names = {column_name(cell) for cell in cells if len(cell) < 30}
    return bool(names & SOURCE_NAMES and names & REFERENCE_NAMES)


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


def _csv_delimiter(file: TextFile, needs_header: bool) -> str:
    """The delimiter that gives a header, or else the most rows of one width."""
    top = [line for _, line in islice(file.lines(), 200) if line.strip()]

    def fit(delimiter: str) -> tuple[bool, int]:
        try:
            rows = list(csv.reader(top, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return False, 0
        widths = [len(row) for row in rows if len(row) > 1]
        return any(map(_is_header, rows[:TITLE_ROWS])), max(map(widths.count, widths), default=0)

    best = max(",;\t|", key=fit)
    if needs_header and not fit(best)[0]:
        raise _no_columns(file)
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
        log.info(
            f"{file.name}: its fields are quoted as a spreadsheet's are, so gecp unquotes them."
        )
    return quoted


def _no_columns(file: TextFile) -> GecpError:
    return GecpError(
        f"{file.name} has no columns that gecp recognises. Give source<TAB>reference lines, CSV "
        "with the header source,target, M2, JSON Lines, or two files as SOURCE,REFERENCE. "
        "Clean text goes to --text."
    )


def _name(delimiter: str) -> str:
    return {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}[delimiter]
