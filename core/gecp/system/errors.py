"""The exception that gecp raises for any problem that the user can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class GecpError(Exception):
    """A problem that the user can fix. The message names the cause and the next step.

    The command line prints the message and exits with status 2.

    Example:
        ```python
        try:
            corpus = gecp.read_corpus("train.tsv")
        except gecp.GecpError as error:
            print(error)
        ```
    """


def unknown_name_error(what: str, name: str, choices: Iterable[str]) -> GecpError:
    """Build the error for an unknown name, with the closest match and the valid choices.

    Args:
        what: The kind of thing that was named, such as `model`.
        name: The name that the user gave.
        choices: The valid names.

    Returns:
        The error, for the caller to raise.

    Example:
        >>> print(unknown_name_error("size", "tinny", ["tiny", "base"]))
        Unknown size 'tinny'. Did you mean 'tiny'? Choose from: base, tiny.
    """
    valid = sorted(choices)
    close = get_close_matches(name, valid, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    listing = f"Choose from: {', '.join(valid)}." if valid else "None is installed."
    return GecpError(f"Unknown {what} {name!r}.{hint} {listing}")
