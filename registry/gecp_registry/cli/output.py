"""Rows as a table, JSON or CSV."""

import csv
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from typing import Annotated, Any

from typer import Option

from gecp import GecpError
from gecp.plugin.commands import escape_formula, escape_on_terminal, print_json, print_table

Csv = Annotated[bool, Option("--csv", help="Print CSV.")]
Columns = Mapping[str, Callable[[Any], object] | None]
"""A table's titles, each with how to get its cell. None takes the field of that name."""


def print_rows(
    kind: Any, rows: Sequence[Any], as_json: bool, as_csv: bool, columns: Columns
) -> None:
    if as_json and as_csv:
        raise GecpError("Choose one of --json and --csv.")
    if as_json:
        print_json([asdict(row) for row in rows])
    elif as_csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(field.name for field in fields(kind))
        writer.writerows(map(_cell, asdict(row).values()) for row in rows)
    else:
        cells = (
            [show(row) if show else getattr(row, title) for title, show in columns.items()]
            for row in rows
        )
        print_table(list(columns), cells)


def plain(*titles: str) -> dict[str, Any]:
    return dict.fromkeys(titles)


def _cell(value: object) -> object:
    if isinstance(value, dict | list | tuple | bool):
        return escape_on_terminal(json.dumps(value, ensure_ascii=False))
    return escape_formula(escape_on_terminal(value) if isinstance(value, str) else value)
