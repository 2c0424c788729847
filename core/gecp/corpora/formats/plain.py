"""Files of one example a line: parallel text, clean text, and the tab-separated layouts of
Lang-8 and NLPCC-18, in which a field counts the corrections."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from gecp.corpora.corpus import Example
from gecp.corpora.formats.records import make_example
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile


def check_parallel(files: Sequence[TextFile]) -> None:
    """Refuse files of unequal length. Blank lines at the end may differ."""
    lengths = [_lengths(file) for file in files]
    needed = max(filled for filled, _ in lengths)
    for file, (filled, total) in zip(files, lengths, strict=True):
        if total < needed or (file is files[0] and filled < needed):
            longest = next(f for f, n in zip(files, lengths, strict=True) if n[0] == needed)
            raise GecpError(
                f"{longest.name} has {needed:,} lines, but {file.name} has {filled:,}. "
                "Parallel files need one line for each sentence."
            )


def read_parallel(files: Sequence[TextFile]) -> Iterator[Example]:
    for row in zip_longest(*(file.lines() for file in files), fillvalue=(0, "")):
        source, *references = (line for _, line in row)
        if any(line.strip() for _, line in row):
            yield make_example(f"{files[0].path.name}:{row[0][0]}", source, references)


def read_sentences(file: TextFile) -> Iterator[Example]:
    """Read clean text, in which each sentence is also its reference."""
    for number, line in file.lines():
        if sentence := line.strip():
            if "\t" in sentence:
                file.warn_once(number, "it holds a tab. If these are pairs, give them to --train.")
            yield Example(f"{file.path.name}:{number}", sentence, (sentence,))


def _lengths(file: TextFile) -> tuple[int, int]:
    """Return the numbers of the last non-blank line and of the last line."""
    filled = total = 0
    for total, line in file.lines():
        filled = total if line.strip() else filled
    return filled, total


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
