"""Prints rows as a table, as JSON or as CSV."""

import csv
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from operator import attrgetter
from typing import Annotated, Any

from typer import Option

from gecp import GecpError
from gecp.plugin.commands import escape_formula, escape_on_terminal, print_json, print_table

Csv = Annotated[bool, Option("--csv", help="Print CSV.")]
Columns = dict[str, Callable[[Any], object]]
"""Columns map each title of a table to the function that gets its cell from a row."""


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
        print_table(list(columns), ([cell(row) for cell in columns.values()] for row in rows))


def plain(*titles: str) -> Columns:
    """Return columns that show the fields with these names unchanged."""
    return {title: attrgetter(title) for title in titles}


def _cell(value: object) -> object:
    if isinstance(value, dict | list | tuple | bool):
        return escape_on_terminal(json.dumps(value, ensure_ascii=False))
    return escape_formula(escape_on_terminal(value) if isinstance(value, str) else value)
