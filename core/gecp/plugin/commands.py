"""Helpers for commands: the shared options, and printing that keeps users' text harmless."""

from gecp.cli.options import (
    CONTROLS,
    DecodingOption,
    EngineOption,
    JsonFlag,
    LangOption,
    named_files,
    with_controls,
    with_options,
)
from gecp.cli.output import (
    escape_formula,
    escape_on_terminal,
    percent,
    print_cycles,
    print_fields,
    print_json,
    print_table,
    print_text,
)
from gecp.system.console import format_duration
from gecp.system.display import latex_table, markdown_table
from gecp.system.options import parse_overrides, unique_pairs

__all__ = [
    "CONTROLS",
    "DecodingOption",
    "EngineOption",
    "JsonFlag",
    "LangOption",
    "escape_formula",
    "escape_on_terminal",
    "format_duration",
    "latex_table",
    "markdown_table",
    "named_files",
    "parse_overrides",
    "percent",
    "print_cycles",
    "print_fields",
    "print_json",
    "print_table",
    "print_text",
    "unique_pairs",
    "with_controls",
    "with_options",
]
