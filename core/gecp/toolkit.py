"""A language with its chosen tokenizer and aligner: all that a plugin needs to handle text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from os.path import commonprefix

import regex

from gecp.catalog import catalog
from gecp.edits import Edit, Token, TokenEdit
from gecp.language import Language
from gecp.protocols import Aligner, Tokenizer
from gecp.spacing import edit_prose, edit_tokenized
from gecp.tokenizers import WhitespaceTokenizer

_WHITESPACE = WhitespaceTokenizer()


@dataclass(frozen=True)
class Toolkit:
    language: Language
    tokenizer_name: str
    aligner_name: str

    @classmethod
    def create(
        cls, lang: str | None, tokenizer: str | None = None, aligner: str | None = None
    ) -> "Toolkit":
        """The language's defaults, unless others are named. No language gives neutral ones."""
        language: Language = catalog().load("language", lang)() if lang else Language()
        kit = cls(language, tokenizer or language.tokenizer, aligner or language.aligner)
        catalog().find("tokenizer", kit.tokenizer_name, lang)
        catalog().find("aligner", kit.aligner_name, lang)
        return kit

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer: Tokenizer = catalog().load("tokenizer", self.tokenizer_name)()
        return tokenizer

    @cached_property
    def aligner(self) -> Aligner:
        aligner: Aligner = catalog().load("aligner", self.aligner_name)()
        return aligner

    def tokens(self, text: str, tokenized: bool = False) -> list[Token]:
        """A model's tokens. In a language without spaces, the file's own split does not count."""
        given = tokenized and self.language.spaced
        return (_WHITESPACE if given else self.tokenizer).tokenize(text)

    def words(self, text: str, tokenized: bool = False) -> list[str]:
        if tokenized and self.language.spaced:
            return text.split()
        return [token.text for token in self.tokenizer.tokenize(text)]

    def edit(
        self, text: str, tokens: Sequence[Token], edits: Sequence[TokenEdit], tokenized: bool
    ) -> list[Edit]:
        """Put edits of `tokens` on the text that they stand in, spaced as that text is."""
        if not tokenized:
            return edit_prose(text, tokens, edits, self.language.space)
        apart = all(left.end < right.start for left, right in pairwise(tokens))
        return edit_tokenized(text, tokens, edits, " " if apart else "")

    def align(self, source: str, target: str) -> list[Edit]:
        """The edits that turn `source` into `target` exactly, white space included."""
        old, new = self.tokens(source), self.tokens(target)
        changes = self.aligner.align([t.text for t in old], [t.text for t in new])
        edits = []
        left = right = 0
        for kept, same, kind in _kept_tokens(old, new, changes, len(source), len(target)):
            if (before := source[left : kept.start]) != (after := target[right : same.start]):
                edits.append(_trimmed(left, before, after, kind or "SPACE"))
            left, right = kept.end, same.end
        return edits


def guess_language(texts: Iterable[str]) -> str | None:
    """The one installed language whose script most letters of the first texts are in."""
    letters = "".join(regex.findall(r"\p{L}+", " ".join(islice(texts, 200))))
    fitting = [
        code
        for code, language in catalog().load_all("language").items()
        if language.script
        and 2 * len(regex.findall(rf"\p{{{language.script}}}", letters)) > len(letters)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _kept_tokens(
    old: Sequence[Token], new: Sequence[Token], changes: Sequence[TokenEdit], *ends: int
) -> Iterable[tuple[Token, Token, str]]:
    """Each unchanged token on both sides, with the type of the change before it; then the ends."""
    i = j = 0
    kind = ""
    for change in [*changes, TokenEdit(len(old), len(old), ())]:
        while i < change.start:
            yield old[i], new[j], kind
            i, j, kind = i + 1, j + 1, ""
        i, j, kind = change.end, j + len(change.words), kind or change.type
    yield Token("", ends[0], ends[0]), Token("", ends[1], ends[1]), kind


def _trimmed(start: int, before: str, after: str, kind: str) -> Edit:
    """The edit without the white space that both sides start or end with."""
    head = commonprefix([before, after])
    lead = len(head) - len(head.lstrip())
    before, after = before[lead:], after[lead:]
    tail = commonprefix([before[::-1], after[::-1]])
    trail = len(tail) - len(tail.lstrip())
    start += lead
    return Edit(start, start + len(before) - trail, after[: len(after) - trail], kind)
