"""Holds edits of some error types to a higher threshold, or leaves them out."""

import math
from collections.abc import Iterable, Mapping, Sequence

from gecp.system.errors import GecpError, unknown_name_error
from gecp.text.edits import TokenEdit
from gecp.text.language import Language
from gecp.text.linking import linked_groups, sort_edits

_OPERATIONS = "M", "R", "U"


def type_names(kind: str) -> set[str]:
    """Return the names for an error type: the whole, such as `M:PUNCT`, and each of its parts."""
    return {kind, *kind.split(":", 1)}


class TypeLimits:
    """A limit applies to each type that has its name among its `type_names`."""

    def __init__(
        self,
        language: Language,
        ignored: Iterable[str],
        thresholds: Mapping[str, float],
        earlier: "TypeLimits | None",
    ) -> None:
        for name, value in thresholds.items():
            if not (isinstance(value, int | float) and 0 <= value <= 1):
                raise GecpError(f"The threshold of {name} must be from 0 to 1, not {value!r}.")
        self._spaced = language.spaced
        self.lowest: dict[str, float] = {**thresholds, **dict.fromkeys(ignored, math.inf)}
        for name, value in earlier.lowest.items() if earlier else ():
            self.lowest[name] = max(value, self.lowest.get(name, 0))
        known = [*dict.fromkeys(filter(None, [*_OPERATIONS, *language.edit_types]))]
        for name in self.lowest:
            operation, _, category = name.partition(":")
            if name not in known and not (operation in _OPERATIONS and category in known):
                raise unknown_name_error("edit type", name, known)

    def filter(self, words: Sequence[str], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """Edits that need each other, such as the halves of a move, stay or go together."""
        groups = linked_groups(words, edits, self._spaced, touching=False)
        return sort_edits([e for group in groups if all(map(self._allows, group)) for e in group])

    def describe(self) -> str:
        """Name the limits for the record of a score."""
        limits = sorted(self.lowest.items())
        return ", ".join(f"{name}={'off' if p > 1 else p}" for name, p in limits)

    def _allows(self, edit: TokenEdit) -> bool:
        return all(edit.confidence >= self.lowest.get(name, 0) for name in type_names(edit.type))
