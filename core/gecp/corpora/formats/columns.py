"""Finds which columns of a table hold the id, the source and the references."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, pairwise

from gecp.corpora.formats import cells as content
from gecp.corpora.formats import records
from gecp.corpora.formats.records import NAME_THEM, TITLE_ROWS, ColumnChoice, column_name
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile

_SAMPLE = 200  # the number of rows from which the columns are detected
_ID = re.compile(r"[A-Za-z_.:#-]*\d[A-Za-z0-9_.:#-]*|\S+:\d+(?:#\d+)?")

Row = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclass(frozen=True)
class Columns:
    first_line: int
    id: int | None
    source: int
    references: tuple[int, ...] | None
    """The reference columns. None means all columns after the source."""
    header: list[str] | None = None
    """The header row, which concatenated files repeat."""

    @property
    def width(self) -> int:
        return len(self.header or ())

    def describe(self, column: int) -> str:
        name = self.header[column].strip() if self.header and column < self.width else ""
        return f"column {column + 1}" + f" ({name!r})" * bool(name)


@dataclass(frozen=True)
class ColumnFinder:
    file: TextFile
    rows: Callable[[], Iterator[Row]]
    layout: str | None
    choice: ColumnChoice

    def find(self) -> Columns:
        columns = self._from_header() or self._from_content()
        sample = self._sample(columns.first_line)
        if self.choice.source is not None:
            columns = replace(columns, source=self._index(self.choice.source, columns, sample))
        elif not columns.header or columns.references is None:
            columns = self._find_source(columns, sample)
        if not self.choice.references:
            return self._drop_labels(columns, sample)
        chosen = tuple(self._index(name, columns, sample) for name in self.choice.references)
        if columns.source in chosen:
            raise GecpError(
                f"{self.file.name}: {columns.describe(columns.source)} cannot be both the source "
                "and a reference. Give --source-column another."
            )
        return replace(columns, references=chosen)

    def _from_header(self) -> Columns | None:
        top = () if self.choice.header is False else islice(self.rows(), TITLE_ROWS)
        for above, (number, cells) in enumerate(top):
            if not is_header(cells, self.choice):
                continue
            names = [column_name(cell) for cell in cells]
            sources = [i for i, name in enumerate(names) if name in records.SOURCE_NAMES]
            references = tuple(i for i, name in enumerate(names) if name in records.REFERENCE_NAMES)
            ids = [i for i, name in enumerate(names) if name in records.ID_NAMES]
            if len(sources) > 1 and self.choice.source is None:
                both = " and ".join(repr(cells[i].strip()) for i in sources)
                problem = f"{both} could both be the source. Choose with --source-column."
                raise self.file.error(number, problem)
            used = {*sources, *references, *ids}
            unused = [c.strip() for i, c in enumerate(cells) if c.strip() and i not in used]
            if unused and not self.choice.names:
                log.info(f"{self.file.name}: not using the columns {', '.join(unused)}.")
            self._note_title(above)
            source = sources[0] if sources else int(ids == [0])
            return Columns(number + 1, ids[0] if ids else None, source, references or None, cells)
        return None

    def _from_content(self) -> Columns:
        top = list(islice(self.rows(), TITLE_ROWS))
        above = next((i for i, (_, cells) in enumerate(top) if len(cells) > 1), None)
        if above is None:
            raise no_columns(self.file)
        # A spreadsheet pads a title with empty cells. A blank row below tells it from a record.
        for index, ((number, cells), (below, _)) in enumerate(pairwise(top), 1):
            if any(cell.strip() for cell in cells[1:]):
                break
            above = index if below > number + 1 and len(top[index][1]) > 1 else above
        self._note_title(above)
        first, cells = top[above]
        is_header = self.choice.header
        if is_header is None and content.looks_like_header(cells, self._sample(first + 1)):
            is_header = True
            self.file.warn_once(
                first,
                f"taking {' | '.join(cells).strip()!r} for a header, with the source before its "
                f"references. If it is a record, give --no-header; for another order, {NAME_THEM}.",
            )
        first += bool(is_header)
        has_ids = self.choice.source is None and self._has_ids(first)
        header = cells if is_header else None
        return Columns(first, 0 if has_ids else None, int(has_ids), None, header)

    def _has_ids(self, first: int) -> bool:
        if self.layout in ("tsv", "mucgec"):
            return self.layout == "mucgec"
        rows = numbered = 0
        odd = None
        for number, cells in self.rows():
            if number < first:
                continue
            rows += 1
            if _ID.fullmatch(cells[0].strip()) and cells[1:] != cells[:1]:
                numbered += 1
            elif odd is None:
                odd = number
        if odd and 2 * numbered > rows:
            raise self.file.error(
                odd,
                "most rows are an id, a source and references, but this one is not. Fix it, "
                "or choose with --layout tsv or --layout mucgec.",
            )
        return odd is None

    def _find_source(self, columns: Columns, sample: content.Rows) -> Columns:
        """Take as the source the first column of sentences that a later column corrects."""
        width = max(map(len, sample), default=0)
        for source, other in combinations(range(columns.source, width), 2):
            has_one_target = source == columns.source and width == source + 2
            is_text = content.holds_sentences(sample, source) or has_one_target
            if is_text and content.share_of_corrections(sample, source, other) >= 0.5:
                if source != columns.source:
                    self._note_unused(columns, range(columns.source, source))
                return replace(columns, source=source)
        return columns

    def _drop_labels(self, columns: Columns, sample: content.Rows) -> Columns:
        source, width = columns.source, max([columns.width, *map(len, sample)])
        wanted = [i for i in columns.references or range(source + 1, width) if i != source]
        labels = [column for column in wanted if content.holds_labels(sample, source, column)]
        kept = [column for column in wanted if column not in labels]
        if labels and not kept:
            problem = f"{columns.describe(labels[0])} holds labels, and no column has corrections."
            raise self.file.error(columns.first_line, f"{problem} Give pairs, or {NAME_THEM}.")
        if any(content.share_of_corrections(sample, source, column) >= 0.5 for column in kept):
            for column in kept:
                if content.holds_other_text(sample, source, column):
                    problem = f"{columns.describe(column)} does not look like corrections."
                    advice = f"Remove it, or {NAME_THEM}."
                    raise self.file.error(columns.first_line, f"{problem} {advice}")
        if labels:
            self._note_unused(columns, labels)
        return replace(columns, references=tuple(kept)) if labels or columns.references else columns

    def _index(self, name: str, columns: Columns, sample: content.Rows) -> int:
        """Find a column by its name in the header, or by its number from 1."""
        names = [cell.strip().lower() for cell in columns.header or ()]
        if name.strip().lower() in names:
            return names.index(name.strip().lower())
        width = max([columns.width, *map(len, sample)])
        if name.isdecimal() and 1 <= int(name) <= width:
            return int(name) - 1
        known = f", or one of: {', '.join(filter(None, names))}" if names else ""
        raise GecpError(
            f"{self.file.name} has no column {name!r}; give a number from 1 to {width}{known}."
        )

    def _sample(self, first: int) -> list[list[str]]:
        return list(islice((cells for number, cells in self.rows() if number >= first), _SAMPLE))

    def _note_title(self, rows: int) -> None:
        if rows:
            log.info(f"{self.file.name}: taking the first {rows} row(s) for a title.")

    def _note_unused(self, columns: Columns, unused: Sequence[int]) -> None:
        log.warning(
            f"{self.file.name}: not using {', '.join(map(columns.describe, unused))}, which holds "
            f"neither sources nor corrections. To choose for yourself, {NAME_THEM}."
        )


def is_header(cells: Sequence[str], choice: ColumnChoice) -> bool:
    """Whether a row has the names that the user gave, or else known ones."""
    if named := {name.strip().lower() for name in choice.names if not name.isdecimal()}:
        return bool(named & {cell.strip().lower() for cell in cells})
    names = {column_name(cell) for cell in cells if len(cell) < 30}
    return bool(names & records.SOURCE_NAMES and names & records.REFERENCE_NAMES)


def no_columns(file: TextFile) -> GecpError:
    return GecpError(
        f"{file.name} has no columns that gecp recognises. Give source<TAB>reference lines, CSV "
        "with the header source,target, M2, JSON Lines, or two files as SOURCE,REFERENCE; "
        f"or {NAME_THEM}. Clean text goes to --text."
    )
