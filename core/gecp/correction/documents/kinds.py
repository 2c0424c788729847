"""Tells what kind of document a file is."""

from itertools import islice
from pathlib import Path

from gecp.correction.documents.api import DocumentKind
from gecp.correction.documents.tables import is_table
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile

_SUFFIXES: dict[DocumentKind, tuple[str, ...]] = {
    "markdown": (".md", ".markdown", ".mdown", ".mdx", ".qmd", ".rmd"),
    "html": (".html", ".htm", ".xhtml"),
    "latex": (".tex", ".ltx"),
}
_TABLE_SUFFIXES = ".csv .tsv .tab .psv .jsonl .json .ndjson .m2".split()
_CODE_SUFFIXES = (
    ".py .js .ts .java .c .h .cpp .rs .go .sh .sql .css .xml .yaml .yml .toml .ini .bib".split()
)


def kind_of(source: TextFile, given: DocumentKind) -> DocumentKind:
    """Return the given kind, or else detect the file's kind. Refuse tables and source code."""
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    if suffix in _TABLE_SUFFIXES:
        raise GecpError(
            f"{source.name} is a table, whose structure would not survive being edited as prose. "
            "Name its text with --column, or put its sentences into a text file, one a line."
        )
    if given != "auto":
        return given
    if named := next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), None):
        return named
    top = list(islice((line for _, line in source.lines() if line.strip()), 200))
    if top and top[0].lstrip().lower().startswith(("<!doctype html", "<html")):
        return "html"
    if any(line.lstrip().startswith("\\documentclass") for line in top):
        return "latex"
    if suffix in _CODE_SUFFIXES or is_table(top):
        raise GecpError(
            f"{source.name} looks like a table or a program, which editing as prose would damage. "
            "Put its sentences into a text file or, if it is prose, give --as lines."
        )
    return "auto"
