"""Attacks from a language's lexicon, or from the user's own table."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from gecp import GecpError
from gecp.plugin import Target, TextFile, TokenEdit, Toolkit
from gecp_attacks.substitution import Substitution, SubstitutionOptions

MAX_SUBSTITUTES = 10  # of a word's entries in a table count: its first


class LexicalOptions(SubstitutionOptions):
    table: str | None = None
    """A file that stands in for the language's lexicon."""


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
        language, words = self._kit.language, target.words
        if self._table is None:
            return as_edits(language.related(self.relation, words, start, end), target, start, end)
        entries = (self._table.get(key) for key in language.lemmas("".join(words[start:end])))
        found = (language.refit(new, words, start) for new in next(filter(None, entries), ()))
        return as_edits(filter(None, found), target, start, end)


class Synonym(Lexical):
    relation = "synonym"


class Antonym(Lexical):
    relation = "antonym"


class Homophone(Lexical):
    relation = "homophone"


def as_edits(texts: Iterable[str], target: Target, start: int, end: int) -> list[TokenEdit]:
    return [TokenEdit(start, end, tuple(target.split(text))) for text in texts]


def read_table(path: Path) -> dict[str, list[str]]:
    """Lines of a word and its substitutes, with tabs between them; or PPDB's own."""
    file, table = TextFile.open(path), defaultdict[str, list[str]](list)
    for number, line in file.lines():
        fields = line.split("|||")[1:3] if "|||" in line else line.split("\t")
        cells = [_unquoted(cell.strip()) for cell in fields if cell.strip()]
        if cells and (len(cells) == 1 or not fields[0].strip()):
            raise file.error(
                number, "expected a word, a tab, and its substitutes with tabs between."
            )
        for new in cells[1:]:
            own = table[cells[0].lower()]
            if len(own) < MAX_SUBSTITUTES and new not in own:
                own.append(new)
    if not table:
        raise GecpError(f"{path} has no entries. Give lines of a word, a tab and a substitute.")
    return dict(table)


def _unquoted(cell: str) -> str:
    """A spreadsheet may put every cell in quotation marks."""
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell
