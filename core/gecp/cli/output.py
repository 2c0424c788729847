"""Prints results. Users' text is never cut, and never read as markup or as a terminal command."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.cells import cell_len

from gecp.checkpoints.store import Cycle
from gecp.system.atomic import atomic_write
from gecp.system.console import CONTROLS, escape_controls


def print_json(value: object) -> None:
    """Print a value as one line of JSON, with control characters escaped.

    Args:
        value: The value. Any part that JSON cannot hold, such as a path, is printed as a string.

    Example:
        >>> print_json({"edits": 2})
        {"edits": 2}
    """
    print(_as_json(value))


def print_json_list(values: Iterable[object]) -> None:
    """Print one JSON list, holding only one of its values in memory at a time."""
    before = "["
    for value in values:
        print(before + _as_json(value), end="")
        before = ", "
    print("[]" if before == "[" else "]")


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def print_text(text: str, end: str = "\n") -> None:
    """Print text for a person to read, with control characters escaped.

    Args:
        text: The text.
        end: The string to print after the text.

    Example:
        >>> print_text("He goes home.")
        He goes home.
    """
    print(escape_controls(text), end=end)


def escape_on_terminal(text: str) -> str:
    """Escape output that programs read, but only if it goes straight to a terminal.

    Args:
        text: The text that is about to be printed.

    Returns:
        The text with its control characters escaped on a terminal, and otherwise the exact text.

    Example:
        ```python
        print(escape_on_terminal(correction.text))
        ```
    """
    return escape_controls(text) if sys.stdout.isatty() else text


def escape_formula(value: object) -> object:
    """Make a CSV cell safe to open in a spreadsheet.

    Args:
        value: The cell's value.

    Returns:
        The value, after an apostrophe if a spreadsheet would run it as a formula.

    Example:
        >>> escape_formula("=1+1")
        "'=1+1"
    """
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if is_formula else value


def write_csv(out: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table that a person will open in a spreadsheet."""
    with atomic_write(out) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(escape_formula, row) for row in (header, *rows))


def percent(fraction: float | None) -> str:
    """Format a fraction as a percentage.

    Args:
        fraction: A number from 0 to 1, or None.

    Returns:
        The percentage with two decimals and no percent sign, or `-` for None.

    Example:
        >>> percent(0.4567)
        '45.67'
    """
    return "-" if fraction is None else f"{100 * fraction:.2f}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose columns line up, with numbers aligned right.

    Args:
        header: The title of each column.
        rows: The cells of each row. None is printed as `-`.

    Example:
        >>> print_table(["model", "edits"], [["tagger", 12], ["seq2seq", 7]])
        model    edits
        tagger      12
        seq2seq      7
    """
    body = [[_cell(cell) for cell in row] for row in rows]
    columns = []
    for index, title in enumerate(header):
        cells = [row[index] for row in body]
        numeric = all(not cell.strip("0123456789.,+-:") for cell in cells)
        width = max(map(cell_len, [title, *cells]))
        padded = [(" " * (width - cell_len(cell)), cell) for cell in [title, *cells]]
        columns.append([gap + cell if numeric else cell + gap for gap, cell in padded])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())


def print_fields(fields: dict[str, object]) -> None:
    """Print names and their values, one pair on each line.

    Args:
        fields: The values by their names. None is printed as `-`.

    Example:
        >>> print_fields({"model": "tagger", "parent": None})
        model   tagger
        parent  -
    """
    width = max(map(len, fields))
    for name, value in fields.items():
        print(f"{name:{width}}  {_cell(value)}")


def print_result(fields: dict[str, object], as_json: bool) -> None:
    (print_json if as_json else print_fields)(fields)


def _cell(value: object) -> str:
    return "-" if value is None else escape_controls(str(value)).replace("\n", "\\n")


def print_cycles(cycles: Sequence[Cycle], best: str | None) -> None:
    """Print a run's table of cycles.

    Args:
        cycles: The run's cycles.
        best: The id of the checkpoint whose row is marked as the best, if any.

    Example:
        ```python
        print_cycles(run.cycles, best=None)
        ```
    """
    rows = []
    for c in cycles:
        mark = "best" if c.checkpoint == best else ""
        rows.append([c.cycle, c.phase, c.failures, c.trained_on, percent(c.value), mark])
    print_table(["cycle", "phase", "failures", "trained on", "dev", ""], rows)
