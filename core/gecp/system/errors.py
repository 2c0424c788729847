"""The one exception that gecp raises for a mistake that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class GecpError(Exception):
    """Names a cause and the next step. The command line prints it and exits with status 2."""


def unknown_name_error(what: str, name: str, choices: Iterable[str]) -> GecpError:
    """The error for a name that is not among `choices`."""
    valid = sorted(choices)
    close = get_close_matches(name, valid, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    listing = f"Choose from: {', '.join(valid)}." if valid else "None is installed."
    return GecpError(f"Unknown {what} {name!r}.{hint} {listing}")
