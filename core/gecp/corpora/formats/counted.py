"""The tab-separated layouts of Lang-8 and NLPCC-18, in which a field counts the corrections."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gecp.corpora.corpus import Example
from gecp.corpora.formats.records import make_example
from gecp.system.textfile import TextFile


class _Layout(NamedTuple):
    numbers: tuple[int, ...]
    """The columns that hold whole numbers."""
    source: int
    fields: str


LAYOUTS = {
    "lang8": _Layout((0, 1, 3), 4, "count, serial number, address, sentence number"),
    "nlpcc": _Layout((0, 1), 2, "sentence number, count"),
}


def counted_layout(file: TextFile) -> str | None:
    rows = [line.split("\t") for _, line in islice(file.lines(), 100) if line.strip()]
    names = (name for name, layout in LAYOUTS.items() if all(_fits(row, layout) for row in rows))
    return next(names, None) if rows else None


def read_counted(file: TextFile, name: str) -> Iterator[Example]:
    """Read the examples. As in the shared tasks, an uncorrected sentence counts as correct."""
    layout = LAYOUTS[name]
    for number, line in file.lines():
        if not line.strip():
            continue
        cells = line.split("\t")
        if not _fits(cells, layout):
            problem = f"expected {layout.fields}, source and corrections, with tabs."
            raise file.error(number, problem)
        source, *references = cells[layout.source :]
        given = [reference for reference in references if reference.strip()]
        yield make_example(f"{file.path.name}:{number}", source, given or [source])


def _fits(cells: Sequence[str], layout: _Layout) -> bool:
    return len(cells) > layout.source and all(cells[i].strip().isdecimal() for i in layout.numbers)
