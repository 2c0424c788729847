"""Looks words up in LemmInflect's dictionary files, by binary search.

The library's own calls are not used, for two reasons. They parse the whole dictionary for the first
word, which takes 0.4 s and 50 MB where this search takes 0.03 s and 13 MB, and `gecp correct`
otherwise starts in about 0.5 s. They also cannot list the vocabulary, which respelling and any
cached table would need. The version is therefore pinned, and a test compares the results with the
library's.
"""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from gecp_en.libraries import package_file

_COLUMNS = {
    "noun": ("NN", "NNS"),
    "verb": ("VB", "VBD", "VBN", "VBG", "VBZ"),
    "adj": ("JJ", "JJR", "JJS"),
}
# LemmInflect has the auxiliaries' forms in its code, not its files. The columns are a verb's.
_AUXILIARIES = {
    line.split()[0]: dict(zip(_COLUMNS["verb"], line.split(), strict=False))
    for line in "be was been being is, can could, may might, will would, shall should, must must, "
    "ought ought, dare".split(", ")
}


def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Return the lemmas of a lower-case word, by part of speech."""
    rows = (*_rows("lemma_lu.csv.gz", word), *_rows("lemma_overrides.csv", word))
    return {p.upper().replace("MODAL", "AUX"): tuple(cell.lower().split("/")) for p, cell in rows}


def inflections(lemma: str) -> dict[str, str]:
    """Return the first spelling of each form of a noun, verb or adjective, by Penn Treebank tag."""
    forms: dict[str, str] = {}
    for part, *spellings in _rows("infl_lu.csv.gz", lemma):
        tags = _COLUMNS.get(part) or ("VB",) * (part != "adv")
        pairs = zip(tags, (lemma, *spellings), strict=False)
        forms |= {tag: cell.split("/")[0] for tag, cell in pairs if cell}
    overrides = {row[0]: row[1] for row in _rows("infl_overrides.csv", lemma)}
    return {tag: form.lower() for tag, form in (_AUXILIARIES.get(lemma, forms) | overrides).items()}


def words() -> Iterator[str]:
    """Return every word form that has a lemma."""
    return (line.partition(",")[0] for line in _lines("lemma_lu.csv.gz"))


def _rows(file: str, word: str) -> Iterator[list[str]]:
    lines, start = _lines(file), f"{word},"
    index = bisect_left(lines, start)
    while index < len(lines) and lines[index].startswith(start):
        yield lines[index].strip().split(",")[1:]
        index += 1


@cache
def _lines(file: str) -> list[str]:
    advice = "English needs the dictionary in the lemminflect package. Reinstall gecp."
    data = package_file("lemminflect", f"resources/{file}", advice).read_bytes()
    return sorted((gzip.decompress(data) if file.endswith(".gz") else data).decode().splitlines())
