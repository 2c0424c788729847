"""Workbooks and Parquet files. They are read as CSV, so that all tables follow the same rules."""

import csv
import json
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile

_Rows = Iterator[Iterable[object]]
_BATCH = 4096  # rows


def is_sheet(path: Path) -> bool:
    """Some programs export plain text under the name of a workbook."""
    if not (path.suffix.lower() in _READERS and path.is_file()):
        return False
    with path.open("rb") as stream:
        return stream.read(4) in (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"PAR1")


def open_as_csv(path: Path) -> TextFile:
    """Return a temporary copy, which has the file's name and lasts as long as the result."""
    copy = Path(tempfile.mkdtemp()) / path.name
    try:
        with copy.open("w", encoding="utf-8", newline="") as stream:
            rows = _READERS[path.suffix.lower()](path)
            csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(map(_text, row) for row in rows)
        file = TextFile.open(copy, "utf-8", str(path))
    except BaseException:
        shutil.rmtree(copy.parent)
        raise
    weakref.finalize(file, shutil.rmtree, copy.parent, ignore_errors=True)
    return file


def _workbook_rows(path: Path) -> _Rows:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            read = partial(book.get_sheet_by_name, load_merged_cells=False)
            sheets = [sheet for sheet in map(read, book.sheet_names) if sheet.height]
    except CalamineError as error:
        raise GecpError(f"{path} is not a readable workbook ({error}). Save it again.") from None
    if len(sheets) > 1:
        log.warning(
            f"{path}: reading only the sheet {sheets[0].name!r}, and not "
            f"{', '.join(repr(sheet.name) for sheet in sheets[1:])}. Save those as separate files."
        )
    for sheet in sheets[:1]:
        yield from sheet.iter_rows()


def _parquet_rows(path: Path) -> _Rows:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise GecpError(f"{path} needs pyarrow. Install gecp's `parquet` extra.") from None
    try:
        with parquet.ParquetFile(path) as file:
            yield file.schema_arrow.names
            for batch in file.iter_batches(_BATCH):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
    except ArrowException as error:
        raise GecpError(f"{path} is not readable Parquet ({error}). Save it again.") from None


def _text(cell: object) -> str:
    if isinstance(cell, list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, float) and cell.is_integer():  # A workbook stores every number as a float.
        return str(int(cell))
    return "" if cell is None else str(cell)


_READERS: dict[str, Callable[[Path], _Rows]] = {
    ".parquet": _parquet_rows,
    **dict.fromkeys([".xlsx", ".xls", ".ods"], _workbook_rows),
}
