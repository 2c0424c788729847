"""`gecp correct --column`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gecp.cli.streaming import LINES, Line
from gecp.correction.corrector import Corrector
from gecp.correction.documents.columns import DELIMITERS, Cell, cell_edits, find_cells
from gecp.system.console import progress
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile
from gecp.text.edits import Correction, apply

MAX_CHARACTERS = 100_000_000


class Column:
    """One column of a table, which is read whole."""

    def __init__(self, source: TextFile, name: str) -> None:
        suffix = Path(source.name.lower().removesuffix(".gz")).suffix
        if suffix not in DELIMITERS:
            raise GecpError(f"--column reads a .csv, .tsv or .jsonl file. Rename {source.name}.")
        if sum(map(len, source.raw_lines())) > MAX_CHARACTERS:
            raise GecpError(f"{source.name} is over {MAX_CHARACTERS:,} characters. Split it.")
        self._name, self._table = source.name, "".join(source.raw_lines())
        try:
            self.cells: list[Cell] = find_cells(self._table, suffix, name)
        except GecpError as error:
            raise GecpError(f"{source.name}: {error}") from None

    def corrected(self, corrector: Corrector, **how: Any) -> Iterator[Line]:
        """Yield the whole table as one line, with an edit for each cell that changes."""
        texts, outputs = [cell.text for cell in self.cells], list[str]()
        with progress(self._name) as report:
            for start in range(0, len(texts), LINES):
                results = corrector.correct(texts[start : start + LINES], **how)
                outputs += (result.corrected for result in results)
                report(len(outputs) / len(texts), f"{len(outputs):,} cells")
        edits = cell_edits(self.cells, outputs)
        yield Line(1, Correction(self._table, apply(self._table, edits), tuple(edits)), "")
