"""Prints results. Users' text is never read as markup, and no cell is cut."""

import json
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from gecp.store import Cycle


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, default=str))


def print_json_list(values: Iterable[object]) -> None:
    """One JSON list, of which only one value is in memory at a time."""
    before = "["
    for value in values:
        print(before + json.dumps(value, ensure_ascii=False, default=str), end="")
        before = ", "
    print("[]" if before == "[" else "]")


def as_text(value: object) -> object:
    """A CSV cell that no spreadsheet runs as a formula."""
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return f"'{value}" if is_formula else value


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.2f}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are aligned right."""
    body = [["-" if cell is None else str(cell) for cell in row] for row in rows]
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
        print(f"{name:{width}}  {'-' if value is None else value}")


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
