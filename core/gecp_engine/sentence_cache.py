"""Remembers what a network said of recent inputs, so that another threshold costs little."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

MAX_ENTRIES = 20_000

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class SentenceCache(Generic[Key, Value]):
    def __init__(self) -> None:
        self._values: OrderedDict[Key, Value] = OrderedDict()

    def get_or_compute(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[Value]]
    ) -> list[Value]:
        """The value of each key. `compute` gets the new ones, each once."""
        new = [key for key in dict.fromkeys(keys) if key not in self._values]
        self._values.update(zip(new, compute(new), strict=True))
        values = [self._values[key] for key in keys]
        while len(self._values) > MAX_ENTRIES:
            self._values.popitem(last=False)
        return values

    def put(self, key: Key, value: Value) -> None:
        """Keep a value for the next recall."""
        self._values[key] = value
