"""The part of a language that turns clean text into training pairs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from gecp.text.edits import TokenEdit


@dataclass(frozen=True)
class NoiseRule:
    """One kind of synthetic error.

    Example:
        ```python
        def drop_comma(words, at, rng):
            return TokenEdit(at, at + 1, ()) if words[at] == "," else None


        rule = NoiseRule("missing comma", 4, drop_comma)
        ```
    """

    name: str
    weight: float
    """The rule's frequency relative to the language's other rules."""
    corrupt: Callable[[Sequence[str], int, Random], TokenEdit | None]
    """Takes clean tokens, a position and a random generator. Returns the edit that makes the error
    there, or None if the rule does not apply.
    """
    grammar: bool = False
    """Whether the setting `noise.grammar` scales this rule's weight."""
    ambiguous: bool = False
    """Whether the rule's result is often correct text too. See `noise.ambiguous`."""


class SyntheticErrors:
    errors_per_token = 0.08
    """The mean number of synthetic errors per token."""

    def noise_rules(self) -> Sequence[NoiseRule]:
        """List the language's kinds of synthetic error.

        Returns:
            The rules. The default has none.
        """
        return ()
