"""Prints results. Users' text is never cut, and never read as markup or as a terminal command."""

import json
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from gecp.checkpoints.store import Cycle
from gecp.system.console import CONTROLS, escape_controls


def print_json(value: object) -> None:
    print(_as_json(value))


def print_json_list(values: Iterable[object]) -> None:
    """One JSON list, of which only one value is in memory at a time."""
    before = "["
    for value in values:
        print(before + _as_json(value), end="")
        before = ", "
    print("[]" if before == "[" else "]")


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def print_text(text: str, end: str = "\n") -> None:
    """Print for a person to read."""
    print(escape_controls(text), end=end)


def escape_on_terminal(text: str) -> str:
    """Output that programs read stays exact, unless it goes straight to a terminal."""
    return escape_controls(text) if sys.stdout.isatty() else text


def escape_formula(value: object) -> object:
    """A CSV cell that no spreadsheet runs as a formula."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if is_formula else value


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.2f}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are aligned right."""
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
    width = max(map(len, fields))
    for name, value in fields.items():
        print(f"{name:{width}}  {_cell(value)}")


def _cell(value: object) -> str:
    return "-" if value is None else escape_controls(str(value)).replace("\n", "\\n")


def print_cycles(cycles: Sequence[Cycle], best: str | None) -> None:
    print_table(
        ["cycle", "phase", "failures", "trained on", "dev", ""],
        (
            [
                c.cycle,
                c.phase,
                c.failures,
                c.trained_on,
                percent(c.value),
                "best" if c.checkpoint == best else "",
            ]
            for c in cycles
        ),
    )
