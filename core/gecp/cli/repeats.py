"""Refuses a repeated flag that takes one value. The parser would silently keep only the last."""

from typing import Any

from gecp.cli.options import _check_repeats


def refuse_repeats(command: Any) -> None:
    """Make a Typer command, and each command under it, refuse a repeated flag that takes one
    value. The parser would silently keep only the last."""
    parse = command.parse_args

    def checked(context: Any, arguments: list[str]) -> Any:
        _check_repeats(command, context, arguments)
        return parse(context, arguments)

    command.parse_args = checked
    for subcommand in getattr(command, "commands", {}).values():
        refuse_repeats(subcommand)
