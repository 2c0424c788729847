"""Caches a network's output for recent inputs, so that trying another threshold costs little."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

MAX_ENTRIES = 20_000

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class SentenceCache(Generic[Key, Value]):
    """A cache of the latest 20,000 results, which computes the missing ones in one call.

    Example:
        >>> SentenceCache().get_or_compute(["a", "bb", "a"], lambda keys: [len(k) for k in keys])
        [1, 2, 1]
    """

    def __init__(self) -> None:
        self._values: OrderedDict[Key, Value] = OrderedDict()

    def get_or_compute(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[Value]]
    ) -> list[Value]:
        """Return the value of each key. `compute` receives each key that is not cached, once."""
        new = [key for key in dict.fromkeys(keys) if key not in self._values]
        self._values.update(zip(new, compute(new), strict=True))
        values = [self._values[key] for key in keys]
        while len(self._values) > MAX_ENTRIES:
            self._values.popitem(last=False)
        return values

    def put(self, key: Key, value: Value) -> None:
        """Store a value for the next call of `get_or_compute`."""
        self._values[key] = value

    def clear(self) -> None:
        """Drop every stored value."""
        self._values.clear()
