"""A language with its chosen tokenizer and aligner: all that a plugin needs to handle text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise

import regex
from rapidfuzz.distance import Postfix, Prefix

from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.text.conventions import normalize_text
from gecp.text.edits import Edit, Token, TokenEdit
from gecp.text.language import Language
from gecp.text.protocols import Aligner, Tokenizer
from gecp.text.spacing import edit_prose, edit_tokenized
from gecp.text.tokenizers import WhitespaceTokenizer

_WHITESPACE = WhitespaceTokenizer()


@dataclass(frozen=True)
class Toolkit:
    language: Language
    named_tokenizer: str | None = None
    named_aligner: str | None = None
    """What the user chose in place of the defaults."""

    @classmethod
    def create(
        cls, lang: str | None, tokenizer: str | None = None, aligner: str | None = None
    ) -> "Toolkit":
        """The language's defaults, unless others are named. No language gives neutral ones."""
        language: Language = catalog().load("language", lang)() if lang else Language()
        kit = cls(language, tokenizer, aligner)
        catalog().find("tokenizer", kit.tokenizer_name, lang)
        catalog().find("aligner", kit.aligner_name, lang)
        return kit

    def preferring(self, aligner: str | None) -> "Toolkit":
        """With another default aligner. One that the user named still comes first."""
        return replace(self, named_aligner=self.named_aligner or aligner)

    @property
    def tokenizer_name(self) -> str:
        return self.named_tokenizer or self.language.tokenizer

    @property
    def aligner_name(self) -> str:
        return self.named_aligner or self.language.aligner

    @property
    def aligner_signature(self) -> str:
        return str(getattr(self.aligner, "signature", self.aligner_name))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer: Tokenizer = catalog().load("tokenizer", self.tokenizer_name)()
        return tokenizer

    @cached_property
    def aligner(self) -> Aligner:
        aligner: Aligner = catalog().load("aligner", self.aligner_name)()
        return aligner

    def normalize(self, text: str) -> str:
        """The text without its writer's conventions, as a model reads it. It keeps its length."""
        return normalize_text(text, self.language.conventions)

    def tokens(self, text: str, tokenized: bool = False) -> list[Token]:
        """A model's tokens. In a language without spaces, the file's own split does not count."""
        given = tokenized and self.language.spaced
        return (_WHITESPACE if given else self.tokenizer).tokenize(text)

    def words(self, text: str, tokenized: bool = False) -> list[str]:
        if tokenized and self.language.spaced:
            return text.split()
        return [token.text for token in self.tokenizer.tokenize(text)]

    def align_all(
        self, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]
    ) -> list[list[TokenEdit]]:
        """The token edits of many pairs, in one batch where the aligner can."""
        if in_batch := getattr(self.aligner, "align_all", None):
            return list(in_batch(pairs))
        return [self.aligner.align(source, target) for source, target in pairs]

    def typed(self, words: Sequence[str], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """A model's edits with the best types to be had: the language's, or else the aligner's."""

        def filled(edit: TokenEdit) -> TokenEdit:
            found = (
                [] if edit.type else self.aligner.align(words[edit.start : edit.end], edit.words)
            )
            return replace(edit, type=found[0].type) if found else edit

        return self.language.classify(words, [*map(filled, edits)]) if edits else []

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
    fitting = []
    for code, language in catalog().load_all("language").items():
        try:
            own = regex.findall(rf"\p{{{language.script}}}", letters) if language.script else ""
        except (regex.error, AttributeError) as error:
            log.warning(f"The language {code!r} names no Unicode script ({error}). Mend its pack.")
            continue
        if 2 * len(own) > len(letters):
            fitting.append(code)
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
    head = before[: Prefix.similarity(before, after)]
    lead = len(head) - len(head.lstrip())
    before, after = before[lead:], after[lead:]
    tail = before[::-1][: Postfix.similarity(before, after)]
    trail = len(tail) - len(tail.lstrip())
    start += lead
    return Edit(start, start + len(before) - trail, after[: len(after) - trail], kind)


def align(
    source: str, target: str, lang: str, *, tokenizer: str | None = None, aligner: str | None = None
) -> list[Edit]:
    """The typed edits for which `apply(source, edits) == target`."""
    return Toolkit.create(lang, tokenizer, aligner).align(source, target)
