"""Refuses a repeated flag that takes one value. The parser would silently keep only the last."""

from copy import copy
from typing import Any

from gecp.system.errors import GecpError


def refuse_repeats(command: Any) -> None:
    """Make a Typer command, and each command under it, check its flags before it parses them."""
    parse = command.parse_args

    def checked(context: Any, arguments: list[str]) -> Any:
        _check(command, context, arguments)
        return parse(context, arguments)

    command.parse_args = checked
    for subcommand in getattr(command, "commands", {}).values():
        refuse_repeats(subcommand)


def _check(command: Any, context: Any, arguments: list[str]) -> None:
    """Parse once with a copy of the command in which every flag may repeat."""
    lenient = copy(command)
    lenient.params = [copy(parameter) for parameter in command.params]
    single = [
        parameter
        for parameter in lenient.params
        if parameter.param_type_name == "option" and not (parameter.multiple or parameter.count)
    ]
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
