"""Refuses a repeated flag that takes one value. The parser would silently keep only the last."""

from copy import copy
from typing import Any

from gecp.system.errors import GecpError


def refuse_repeats(command: Any) -> None:
    """Make a Typer command, and each command under it, refuse a repeated flag that takes one
    value."""
    parse = command.parse_args

    def checked(context: Any, arguments: list[str]) -> Any:
        _check_repeats(command, context, arguments)
        return parse(context, arguments)

    command.parse_args = checked
    for subcommand in getattr(command, "commands", {}).values():
        refuse_repeats(subcommand)


def _check_repeats(command: Any, context: Any, arguments: list[str]) -> None:
    """Parse once with a copy of the command in which every flag may repeat."""
    lenient = copy(command)
    lenient.params = [copy(parameter) for parameter in command.params]
    options = (option for option in lenient.params if option.param_type_name == "option")
    single = [option for option in options if not (option.multiple or option.count)]
    for option in single:
        option.multiple = True
    values, _, _ = lenient.make_parser(context).parse_args(list(arguments))
    for option in single:
        if len(given := set(values.get(option.name, ()))) > 1:
            flag = "/".join([option.opts[0], *option.secondary_opts])
            raise GecpError(
                f"{flag} takes one value, and got {len(given)}. "
                "Keep one, or run the command once for each."
            )
