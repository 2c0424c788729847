"""LemmInflect's dictionary, searched in place. The library would parse all of it for one word."""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from gecp import GecpError

_COLUMNS = {
    "noun": ("NN", "NNS"),
    "verb": ("VB", "VBD", "VBN", "VBG", "VBZ"),
    "adj": ("JJ", "JJR", "JJS"),
}
# Its files leave the auxiliaries' forms to the library. These are in a verb's columns.
_AUXILIARIES = {
    line.split()[0]: dict(zip(_COLUMNS["verb"], line.split(), strict=False))
    for line in (
        "be was been being is, can could, may might, will would, shall should, must must, "
        "ought ought, dare"
    ).split(", ")
}


def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By part of speech, the dictionary forms of a lower-case word."""
    rows = (*_rows("lemma_lu.csv.gz", word), *_rows("lemma_overrides.csv", word))
    return {p.upper().replace("MODAL", "AUX"): tuple(own.lower().split("/")) for p, own in rows}


def inflections(lemma: str) -> dict[str, str]:
    """By Penn Treebank tag, the first spelling of each form of a noun, verb or adjective."""
    found: dict[str, str] = {}
    for part, *spellings in _rows("infl_lu.csv.gz", lemma):
        tags = _COLUMNS.get(part) or ("VB",) * (part != "adv")
        pairs = zip(tags, (lemma, *spellings), strict=False)
        found |= {tag: own.split("/")[0] for tag, own in pairs if own}
    overrides = {row[0]: row[1] for row in _rows("infl_overrides.csv", lemma)}
    return {tag: form.lower() for tag, form in (_AUXILIARIES.get(lemma, found) | overrides).items()}


def words() -> Iterator[str]:
    """Every form that has a lemma."""
    return (line.partition(",")[0] for line in _lines("lemma_lu.csv.gz"))


def _rows(file: str, word: str) -> Iterator[list[str]]:
    lines, start = _lines(file), f"{word},"
    index = bisect_left(lines, start)
    while index < len(lines) and lines[index].startswith(start):
        yield lines[index].strip().split(",")[1:]
        index += 1


@cache
def _lines(file: str) -> list[str]:
    package = find_spec("lemminflect")
    if not (package and package.origin):
        raise GecpError("English needs the dictionary in the lemminflect package. Reinstall gecp.")
    data = (Path(package.origin).parent / "resources" / file).read_bytes()
    return sorted((gzip.decompress(data) if file.endswith(".gz") else data).decode().splitlines())
