"""A writer's conventions, such as curly quotation marks or a script, which are never errors.

A model reads normalised text, and its edits are put back into the writer's own conventions. Both
conversions keep the length of a text, so one set of offsets serves both forms.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import regex
from rapidfuzz.distance import Indel

from gecp.text.edits import Edit, apply

Style = Callable[[str], str]
"""Converts normalised text to a writer's convention, and keeps its length."""


class Convention(Protocol):
    """One respect in which writers of a language differ."""

    def normalize(self, text: str) -> str:
        """The text as a model reads it, with the same length."""

    def style(self, text: str) -> Style | None:
        """How this text's writer writes. None if the text does not show it."""

    @property
    def default(self) -> Style:
        """The style where no text shows one."""


# An accent or a backtick inside a word is an apostrophe, unless it closes `code`.
_FALSE_APOSTROPHE = regex.compile(
    r"(?<![\p{LC}\d`])(`++)[^`\n]++\1(*SKIP)(*FAIL)|(?<=\p{LC})[´`′＇](?=\p{LC})"
)
_QUOTED = regex.compile(r"(?<![\p{LC}\d])'(?!(?:s|m|d|ll|re|ve)\b)([^']{1,500}+)'(?!\p{LC})")
_PAIRS = {'"': "\"\"''", "“": "“”‘’", "”": "“”‘’", "„": "„“‚‘", "「": "「」『』"}
"""By a text's first quotation mark, its double pair and its single pair."""


@dataclass(frozen=True)
class QuotationMarks:
    """Apostrophes and quotation marks. A model reads the straight ones."""

    usual: str = '"'
    """The opening mark of a text that has none yet."""

    def normalize(self, text: str) -> str:
        return _FALSE_APOSTROPHE.sub("'", text).translate(_STRAIGHT)

    def style(self, text: str) -> Style | None:
        first = regex.search(f"[{''.join(_PAIRS)}]", text)
        apostrophes = Counter(regex.findall("['‘’ʼ]", text))
        if not (first or apostrophes):
            return None
        apostrophes["’"] += apostrophes.pop("‘", 0)
        apostrophe = apostrophes.most_common(1)[0][0] if apostrophes.total() else None
        opening = first[0] if first else self.usual if apostrophe == "'" else "“"
        return partial(_with_marks, _PAIRS[opening], apostrophe)

    @property
    def default(self) -> Style:
        return partial(_with_marks, _PAIRS[self.usual], None)


_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚ʼ『』", "'") | dict.fromkeys("“”„「」", '"'))


def _with_marks(marks: str, apostrophe: str | None, text: str) -> str:
    is_open = False

    def double(match: regex.Match[str]) -> str:
        """A space on one side shows which mark it is. Otherwise the marks alternate."""
        nonlocal is_open
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        is_open = before.isspace() if before.isspace() != after.isspace() else not is_open
        return marks[not is_open]

    single = "‘’" if apostrophe == "’" and marks[2] == "'" else marks[2:]
    styled = regex.sub('"', double, text)
    if apostrophe != "'":
        styled = _QUOTED.sub(lambda match: single[0] + match[1] + single[1], styled)
    return styled.replace("'", apostrophe or ("'" if marks[2] == "'" else "’"))


def normalize_text(text: str, conventions: Sequence[Convention]) -> str:
    for convention in conventions:
        text = convention.normalize(text)
    return text


def restyle_edits(
    text: str, normal: str, edits: Sequence[Edit], styles: Sequence[Style]
) -> Iterator[Edit]:
    """Edits of the normalised text as edits of the writer's own, in these styles."""
    styled = apply(normal, edits)  # The whole text, since a character's form depends on its word.
    for style in styles:
        styled = style(styled)
    shift = 0
    for edit in edits:
        new = list(styled[edit.start + shift : edit.start + shift + len(edit.replacement)])
        shift += len(new) - (edit.end - edit.start)
        # What an edit keeps of its span stays exactly as it was written.
        kept = Indel.opcodes(normal[edit.start : edit.end], edit.replacement).as_matching_blocks()
        for old, at, size in kept:
            new[at : at + size] = text[edit.start + old : edit.start + old + size]
        if "".join(new) != text[edit.start : edit.end]:
            yield replace(edit, replacement="".join(new))
