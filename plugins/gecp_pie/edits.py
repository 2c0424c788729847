"""PIE's edits, of which each slot has one. Slot 0 is the start, and slot i + 1 is word i."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from gecp.plugin import TokenEdit, changed_blocks
from gecp_engine import Words

COPY, DELETE, APPEND, REPLACE, FIRST_TRANSFORM = range(5)
"""The operations. The transformations follow them: two of case, and then those of suffixes."""
_NAMES = "COPY", "DELETE", "APPEND", "REPLACE", "CAPITALIZE", "LOWER"
_MIN_STEM, _MAX_SUFFIX = 2, 5

Suffixes = tuple[str, str]
"""A suffix and the one that replaces it. Either may be empty."""


class Edit(NamedTuple):
    operation: int = COPY
    phrase: Words = ()
    """The words to append or to replace with."""


class EditSet:
    def __init__(self, suffixes: Sequence[Suffixes], phrases: Container[Words]) -> None:
        self._suffixes, self._phrases = suffixes, phrases
        self.names = [*_NAMES, *(f"SUFFIX -{old} to -{new}" for old, new in suffixes)]
        self.forms = lru_cache(maxsize=20_000)(self._forms)

    def derive(self, source: Sequence[str], target: Sequence[str]) -> list[Edit]:
        """Return each slot's edit. What one round cannot add is left to the next rounds."""
        edits = [Edit()] * (len(source) + 1)
        for block in changed_blocks(source, target):
            old, new = source[block.start : block.end], block.words
            if not old:
                edits[block.start] = Edit(APPEND, self._longest(new))
            for n, word in enumerate(old):
                rest = new[n:] if n == len(old) - 1 else new[n : n + 1]
                edits[block.start + n + 1] = self._change(word, rest)
        return edits

    def allowed(self, word: str) -> list[bool]:
        """Tell which operations apply to a word. The empty word is the start of the sentence."""
        return [True, bool(word), True, bool(word), *map(bool, self.forms(word))]

    def to_tokens(self, edit: Edit, slot: int, word: str, confidence: float) -> TokenEdit:
        operation, new = edit
        if operation >= FIRST_TRANSFORM:
            new = (self.forms(word)[operation - FIRST_TRANSFORM],)
        label = " ".join([self.names[operation], *edit.phrase])
        return TokenEdit(slot - (operation != APPEND), slot, new, label, confidence)

    def _change(self, word: str, new: Words) -> Edit:
        if not new:
            return Edit(DELETE)
        if len(phrase := self._longest(new)) == 1 and phrase[0] in self.forms(word):
            return Edit(FIRST_TRANSFORM + self.forms(word).index(phrase[0]))
        return Edit(REPLACE, phrase)

    def _longest(self, words: Words) -> Words:
        return words[:2] if words[:2] in self._phrases else words[:1]

    def _forms(self, word: str) -> Words:
        """Return the result of each transformation, which is empty where it does not apply."""
        forms = [word[:1].upper() + word[1:], word.lower()]
        for old, new in self._suffixes:
            stem = word.removesuffix(old)
            applies = word.endswith(old) and word.isalpha() and len(stem) >= _MIN_STEM
            forms.append(stem + new if applies else word)
        return tuple("" if form == word else form for form in forms)


def choose_suffixes(replacements: Iterable[tuple[str, str]], size: int) -> list[Suffixes]:
    """Find the changes of suffix that turn the most different words into their corrections."""
    changes = Counter[Suffixes]()
    for old, new in dict.fromkeys(replacements):
        stem = len(commonprefix([old, new]))  # noqa: RUF071
        suffixes = old[stem:], new[stem:]
        if (old + new).isalpha() and stem >= _MIN_STEM and max(map(len, suffixes)) <= _MAX_SUFFIX:
            changes[suffixes] += 1
    return [suffixes for suffixes, _ in changes.most_common(size)]
