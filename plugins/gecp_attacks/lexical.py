"""Replaces words by related words from a language's lexicon, or from the user's table."""

from collections import defaultdict
from pathlib import Path

from gecp import GecpError
from gecp.plugin import Target, TextFile, TokenEdit, Toolkit
from gecp_attacks.substitution import Substitution, SubstitutionOptions, as_edits

MAX_SUBSTITUTES = 10
"""Only a word's first N entries in a table are used."""


class LexicalOptions(SubstitutionOptions):
    """The settings of the `synonym`, `antonym` and `homophone` attacks."""

    table: str | None = None
    """This file of words and their substitutes replaces the language's lexicon."""


class Lexical(Substitution):
    options = LexicalOptions
    relation: str

    def __init__(self, options: LexicalOptions, toolkit: Toolkit) -> None:
        super().__init__(options, toolkit)
        self._table = read_table(Path(options.table).expanduser()) if options.table else None
        if self._table is None and self.relation not in toolkit.language.relations:
            raise GecpError(
                f"The language {toolkit.language.code!r} has no list of {self.relation}s. "
                f"Give one with --set {self.relation}.table=FILE."
            )

    def substitutes(self, target: Target, start: int, end: int) -> list[TokenEdit]:
        language, words = self._toolkit.language, target.words
        if self._table is None:
            return as_edits(language.related(self.relation, words, start, end), target, start, end)
        entries = (self._table.get(key) for key in language.lemmas("".join(words[start:end])))
        inflected = (language.refit(new, words, start) for new in next(filter(None, entries), ()))
        return as_edits(filter(None, inflected), target, start, end)


class Synonym(Lexical):
    relation = "synonym"


class Antonym(Lexical):
    relation = "antonym"


class Homophone(Lexical):
    relation = "homophone"


def read_table(path: Path) -> dict[str, list[str]]:
    """Read a PPDB file, or tab-separated lines of a word and its substitutes."""
    file, table = TextFile.open(path), defaultdict[str, list[str]](list)
    for number, line in file.lines():
        fields = line.split("|||")[1:3] if "|||" in line else line.split("\t")
        cells = [_unquoted(cell.strip()) for cell in fields if cell.strip()]
        if cells and (len(cells) == 1 or not fields[0].strip()):
            raise file.error(number, "expected a word, a tab, and its tab-separated substitutes.")
        for new in cells[1:]:
            substitutes = table[cells[0].lower()]
            if len(substitutes) < MAX_SUBSTITUTES and new not in substitutes:
                substitutes.append(new)
    if not table:
        raise GecpError(f"{path} has no entries. Give lines of a word, a tab and a substitute.")
    return dict(table)


def _unquoted(cell: str) -> str:
    """Remove the quotation marks that a spreadsheet may put around every cell."""
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell
