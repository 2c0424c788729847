"""Detects what a table's cells hold: sentences, lists of sentences, or labels."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

import regex
from rapidfuzz.distance import Indel

from gecp.corpora.formats.records import NO_ERROR, NOT_ANNOTATED, REFERENCE_NAMES, SOURCE_NAMES

Rows = Sequence[Sequence[str]]

MIN_SIMILARITY = 0.5  # A text that is this similar to another may be a correction of it.
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.DOTALL)
# Python's and JSON's lists, and NumPy's, which have no commas.
_LIST = re.compile(rf"(?:\[|\((?=.*,)|\{{)\s*(?:(?:{_STRING.pattern})[\s,]*)*[\])}}]", re.DOTALL)
_SEPARATORS = "|||", "||", "|", "\n", ";", "；", " / "
_CODE = re.compile(r"[A-Za-z]{0,2}[\d.,:/+%-]*\d[\d.,:/+%-]*|(?i:true|false|null|nan|n/a|#n/a)")
_ENDED = regex.compile(r"\p{Sentence_Terminal}\W*$")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")


def references_in(cell: str, source: str) -> list[str]:
    """Return the references in one cell: the items of a list, or else the cell itself."""
    text = cell.strip()
    if is_list(text) and not is_list(source):
        return [_unquoted(match[0]) for match in _STRING.finditer(text)]
    if len(text) > 1.5 * len(source):
        for separator in (s for s in _SEPARATORS if s in text and s not in source):
            parts = [part.strip() for part in text.split(separator) if part.strip()]
            if all(_word_count(part) > 2 and similarity(part, source) >= 0.7 for part in parts):
                return parts
    return [cell]


def is_list(text: str) -> bool:
    return text[:1] in "[({" and bool(_LIST.fullmatch(text.strip()))


def is_code(cell: str, source: str) -> bool:
    """Whether a cell is a value such as `1`, `B2` or `true`, beside a source that is text."""
    is_text = any(map(str.isalpha, source))
    return bool(_CODE.fullmatch(cell.strip())) and is_text and not _is_correction(cell, source)


def share_of_corrections(rows: Rows, source: int, column: int) -> float:
    """The share of a column's filled cells that look like corrections of their sources."""
    pairs = _filled(rows, source, column)
    return sum(_is_correction(cell, text) for text, cell in pairs) / len(pairs) if pairs else 0.0


def holds_sentences(rows: Rows, column: int) -> bool:
    cells = [cell for _, cell in _filled(rows, column, column)]
    return bool(cells) and 2 * sum(map(_is_sentence, cells)) >= len(cells)


def holds_labels(rows: Rows, source: int, column: int) -> bool:
    """Whether a column beside sentences holds short values that correct none of them."""
    pairs = _filled(rows, source, column)
    is_short = sum(_word_count(cell) <= 2 and not _ENDED.search(cell) for _, cell in pairs)
    if not holds_sentences(rows, source):
        return False
    return share_of_corrections(rows, source, column) < 0.2 and 2 * is_short > len(pairs)


def holds_other_text(rows: Rows, source: int, column: int) -> bool:
    """Whether a column holds text, such as comments, that is unlike the sentences beside it."""
    long = [row for row in rows if _is_sentence("".join(row[source : source + 1]))]
    pairs = _filled(long, source, column)
    # Unrelated sentences share many letters, but few words.
    related = sum(
        _is_correction(cell, text)
        or Indel.normalized_similarity(_words(cell), _words(text)) >= 0.25
        for text, cell in pairs
    )
    return related < 0.2 * len(pairs)


def looks_like_header(first: Sequence[str], rest: Rows) -> bool:
    """Whether a first row in unknown words names the columns of the sentences below it."""
    names = [cell.strip() for cell in first if cell.strip()]
    rest = [row for row in rest if len(row) > 1]
    if not rest or len(set(names)) < max(len(names), 2):
        return False
    if any(_word_count(name) > 3 or _ENDED.search(name) or _CODE.fullmatch(name) for name in names):
        return False
    if not holds_sentences([[max(row, key=len)] for row in rest], 0):
        return False
    # A title such as `My freind` is short too, but its correction resembles it.
    words = {word for name in names for word in re.findall(r"[^\W\d_]+|[句文]", name.lower())}
    is_named = words & (SOURCE_NAMES | REFERENCE_NAMES) or re.search("[句文]", "".join(names))
    is_single = all(len(name.split()) == 1 and not _UNSPACED.search(name) for name in names)
    return bool(is_named) or is_single or similarity(names[-2], names[-1]) < MIN_SIMILARITY


def _filled(rows: Rows, source: int, column: int) -> list[tuple[str, str]]:
    wide = (row for row in rows if len(row) > max(source, column))
    return [(row[source].strip(), row[column].strip()) for row in wide if row[column].strip()]


def _is_correction(cell: str, source: str) -> bool:
    if cell in (NO_ERROR, NOT_ANNOTATED) or is_list(cell):
        return True
    return any(similarity(text, source) >= MIN_SIMILARITY for text in references_in(cell, source))


def similarity(one: str, other: str) -> float:
    """Return the share of characters that two texts have in common, ignoring case and spaces."""
    return Indel.normalized_similarity(*("".join(text.lower().split()) for text in (one, other)))


def _is_sentence(text: str) -> bool:
    is_long = len(text) > 10 or len(_UNSPACED.findall(text)) > 5
    return bool(_ENDED.search(text)) or (is_long and _word_count(text) > 2)


def _words(text: str) -> list[str]:
    return regex.findall(rf"{_UNSPACED.pattern}|[\p{{LC}}\d]+", text.lower())


def _word_count(text: str) -> int:
    """Estimate the number of words. In a script without spaces, a word has two characters."""
    return max(len(text.split()), (len(_UNSPACED.findall(text)) + 1) // 2)


def _unquoted(literal: str) -> str:
    with suppress(ValueError):
        return str(json.loads(literal))
    # Python warns of an unknown escape, which is kept as text.
    with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(literal))
    return literal[1:-1]
