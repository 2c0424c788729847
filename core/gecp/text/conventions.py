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
"""A function that converts normalised text to a writer's convention without changing its length."""


class Convention(Protocol):
    """One way in which correct texts of a language differ, such as their quotation marks.

    Example:
        ```python
        class Russian(Language):
            conventions = QuotationMarks(), YoSpelling()
        ```
    """

    def normalize(self, text: str) -> str:
        """Convert text to the form that a model reads.

        Args:
            text: The writer's text.

        Returns:
            The normalised text, which must have the same length.
        """

    def style(self, text: str) -> Style | None:
        """Detect which variant of the convention a text uses.

        Args:
            text: The writer's text.

        Returns:
            A function that converts normalised text to that variant and keeps its length, or None
                if the text gives no evidence.
        """

    @property
    def default(self) -> Style:
        """The conversion to use when no text gives evidence of a style."""


# An accent or a backtick inside a word is an apostrophe, unless it closes `code`.
_FALSE_APOSTROPHE = regex.compile(
    r"(?<![\p{LC}\d`])(`++)[^`\n]++\1(*SKIP)(*FAIL)|(?<=\p{LC})[´`′＇](?=\p{LC})"
)
_QUOTED = regex.compile(r"(?<![\p{LC}\d])'(?!(?:s|m|d|ll|re|ve)\b)([^']{1,500}+)'(?!\p{LC})")
_STRAIGHT = str.maketrans(dict.fromkeys("‘’‚ʼ『』", "'") | dict.fromkeys("“”„「」", '"'))
_PAIRS = {'"': "\"\"''", "“": "“”‘’", "”": "“”‘’", "„": "„“‚‘", "「": "「」『』"}
"""The double and single quotation marks to use, keyed by a text's first quotation mark."""


@dataclass(frozen=True)
class QuotationMarks:
    """The `Convention` for apostrophes and quotation marks. A model reads straight marks.

    Example:
        >>> QuotationMarks().normalize("It’s “fine”.")
        'It\\'s "fine".'
    """

    usual: str = '"'
    """The opening mark for a text that has no quotation marks yet."""

    def normalize(self, text: str) -> str:
        """Replace all apostrophes and quotation marks with straight ones.

        Args:
            text: The writer's text.

        Returns:
            The normalised text.
        """
        return _FALSE_APOSTROPHE.sub("'", text).translate(_STRAIGHT)

    def style(self, text: str) -> Style | None:
        """Detect a text's marks from its first quotation mark and its commonest apostrophe.

        Args:
            text: The writer's text.

        Returns:
            A function that converts straight marks to the writer's, or None if the text has no
                marks.
        """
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
        """The conversion to the `usual` marks."""
        return partial(_with_marks, _PAIRS[self.usual], None)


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
    text: str, normalized: str, edits: Sequence[Edit], styles: Sequence[Style]
) -> Iterator[Edit]:
    """Convert edits of the normalised text to edits of the original text, in the given styles."""
    # The whole text is styled, since a character's form depends on its word.
    styled = apply(normalized, edits)
    for style in styles:
        styled = style(styled)
    shift = 0
    for edit in edits:
        new = list(styled[edit.start + shift : edit.start + shift + len(edit.replacement)])
        shift += len(new) - (edit.end - edit.start)
        # What an edit keeps of its span stays exactly as it was written.
        replaced = normalized[edit.start : edit.end]
        kept = Indel.opcodes(replaced, edit.replacement).as_matching_blocks()
        for old, at, size in kept:
            new[at : at + size] = text[edit.start + old : edit.start + old + size]
        if "".join(new) != text[edit.start : edit.end]:
            yield replace(edit, replacement="".join(new))
