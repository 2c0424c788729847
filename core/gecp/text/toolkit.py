"""Combines a language with a tokenizer and an aligner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import cast

import regex
from rapidfuzz.distance import Postfix, Prefix

from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.text.conventions import normalize_text
from gecp.text.edits import Edit, Token, TokenEdit
from gecp.text.language import Language
from gecp.text.protocols import Aligner, BatchAligner, Pairs, SignedAligner, Tokenizer
from gecp.text.spacing import edit_prose, edit_tokenized
from gecp.text.tokenizers import WhitespaceTokenizer

_WHITESPACE = WhitespaceTokenizer()


@dataclass(frozen=True)
class Toolkit:
    """A language with its tokenizer and aligner. Every plugin handles text through a toolkit.

    Example:
        >>> toolkit = Toolkit.create("en")
        >>> toolkit.words("He doesn't go.")
        ['He', 'does', "n't", 'go', '.']
    """

    language: Language
    named_tokenizer: str | None = None
    """The tokenizer that the user chose instead of the language's default."""
    named_aligner: str | None = None
    """The aligner that the user chose instead of the language's default."""

    @classmethod
    def create(
        cls, lang: str | None, tokenizer: str | None = None, aligner: str | None = None
    ) -> "Toolkit":
        """Build the toolkit of an installed language.

        Args:
            lang: The language code. None gives language-neutral defaults.
            tokenizer: The name of a tokenizer to use instead of the language's.
            aligner: The name of an aligner to use instead of the language's.

        Returns:
            The toolkit. Its tokenizer and aligner are loaded on first use.

        Raises:
            GecpError: A name is unknown, or the component does not support the language.
        """
        language: Language = catalog().load("language", lang)() if lang else Language()
        kit = cls(language, tokenizer, aligner)
        catalog().find("tokenizer", kit.tokenizer_name, lang)
        catalog().find("aligner", kit.aligner_name, lang)
        return kit

    def preferring(self, aligner: str | None) -> "Toolkit":
        """Change the default aligner. An aligner that the user chose still takes precedence.

        Args:
            aligner: The name of the new default, or None to keep the language's.

        Returns:
            A new toolkit.
        """
        return replace(self, named_aligner=self.named_aligner or aligner)

    @property
    def tokenizer_name(self) -> str:
        """The name of the tokenizer in use."""
        return self.named_tokenizer or self.language.tokenizer

    @property
    def aligner_name(self) -> str:
        """The name of the aligner in use."""
        return self.named_aligner or self.language.aligner

    @property
    def aligner_signature(self) -> str:
        """The text that stands for the aligner in the signature of a score."""
        aligner = self.aligner
        return aligner.signature if isinstance(aligner, SignedAligner) else self.aligner_name

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer in use."""
        return cast(Tokenizer, catalog().load("tokenizer", self.tokenizer_name)())

    @cached_property
    def aligner(self) -> Aligner:
        """The aligner in use."""
        return cast(Aligner, catalog().load("aligner", self.aligner_name)())

    def normalize(self, text: str) -> str:
        """Remove the writer's conventions, such as curly quotation marks, from a text.

        Args:
            text: The writer's text.

        Returns:
            The text as a model reads it, with the same length.
        """
        return normalize_text(text, self.language.conventions)

    def tokens(self, text: str, tokenized: bool = False) -> list[Token]:
        """Split a text into the tokens that a model reads.

        Args:
            text: The text.
            tokenized: Whether spaces already separate the tokens. A language without spaces ignores
                this, and always uses its tokenizer.

        Returns:
            The tokens with their offsets.
        """
        given = tokenized and self.language.spaced
        return (_WHITESPACE if given else self.tokenizer).tokenize(text)

    def words(self, text: str, tokenized: bool = False) -> list[str]:
        """Split a text as `tokens` does, without the offsets.

        Args:
            text: The text.
            tokenized: Whether spaces already separate the tokens.

        Returns:
            The text of each token.
        """
        if tokenized and self.language.spaced:
            return text.split()
        return [token.text for token in self.tokenizer.tokenize(text)]

    def align_all(self, pairs: Pairs) -> list[list[TokenEdit]]:
        """Align many pairs, in one batch if the aligner supports that.

        Args:
            pairs: The source tokens and target tokens of each pair.

        Returns:
            The token edits of each pair.
        """
        if isinstance(self.aligner, BatchAligner):
            return list(self.aligner.align_all(pairs))
        return [self.aligner.align(source, target) for source, target in pairs]

    def typed(self, words: Sequence[str], edits: Sequence[TokenEdit]) -> list[TokenEdit]:
        """Give a model's edits error types: the language's if it has any, or else the aligner's.

        Args:
            words: The tokens of the source sentence.
            edits: The sentence's edits, in order.

        Returns:
            The same edits with types.
        """
        typed = []
        for edit in edits:
            old = words[edit.start : edit.end]
            aligned = [] if edit.type else self.aligner.align(old, edit.words)
            typed.append(replace(edit, type=aligned[0].type) if aligned else edit)
        return self.language.classify(words, typed) if edits else []

    def edit(
        self, text: str, tokens: Sequence[Token], edits: Sequence[TokenEdit], tokenized: bool
    ) -> list[Edit]:
        """Convert token edits to character edits that keep the text's spacing.

        Args:
            text: The source text.
            tokens: The tokens of that text.
            edits: Edits of those tokens, in order.
            tokenized: Whether the text is tokenized, and must stay so.

        Returns:
            Edits with offsets in `text`.
        """
        if not tokenized:
            return edit_prose(text, tokens, edits, self.language.space)
        apart = all(left.end < right.start for left, right in pairwise(tokens))
        return edit_tokenized(text, tokens, edits, " " if apart else "")

    def align(self, source: str, target: str) -> list[Edit]:
        """Find the character edits that turn one text into another.

        Args:
            source: The original text.
            target: The corrected text.

        Returns:
            Typed edits that give `target` exactly, including its white space.
        """
        old, new = self.tokens(source), self.tokens(target)
        changes = self.aligner.align([t.text for t in old], [t.text for t in new])
        edits = []
        left = right = 0
        for kept, same, kind in _kept_tokens(old, new, changes, len(source), len(target)):
            if (before := source[left : kept.start]) != (after := target[right : same.start]):
                edits.append(_trim_spaces(left, before, after, kind or "SPACE"))
            left, right = kept.end, same.end
        return edits


def guess_language(texts: Iterable[str]) -> str | None:
    """Return the only installed language whose script has most letters of the first 200 texts."""
    letters = "".join(regex.findall(r"\p{L}+", " ".join(islice(texts, 200))))
    candidates = []
    for code, language in catalog().load_all("language").items():
        try:
            hits = regex.findall(rf"\p{{{language.script}}}", letters) if language.script else ""
        except (regex.error, AttributeError) as error:
            log.warning(f"The language {code!r} names no Unicode script ({error}). Fix its pack.")
            continue
        if 2 * len(hits) > len(letters):
            candidates.append(code)
    return candidates[0] if len(candidates) == 1 else None


def _kept_tokens(
    old: Sequence[Token], new: Sequence[Token], changes: Sequence[TokenEdit], *ends: int
) -> Iterable[tuple[Token, Token, str]]:
    """Yield each unchanged token on both sides, with the type of the change before it.

    A final pair of empty tokens marks the ends of the two texts.
    """
    i = j = 0
    kind = ""
    for change in [*changes, TokenEdit(len(old), len(old), ())]:
        while i < change.start:
            yield old[i], new[j], kind
            i, j, kind = i + 1, j + 1, ""
        i, j, kind = change.end, j + len(change.words), kind or change.type
    yield Token("", ends[0], ends[0]), Token("", ends[1], ends[1]), kind


def _trim_spaces(start: int, before: str, after: str, kind: str) -> Edit:
    """Build an edit without the white space that both sides start or end with."""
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
    """Find the typed edits that turn one text into another.

    Args:
        source: The original text.
        target: The corrected text.
        lang: The language code.
        tokenizer: The name of a tokenizer to use instead of the language's.
        aligner: The name of an aligner to use instead of the language's.

    Returns:
        The edits for which `apply(source, edits) == target`.

    Raises:
        GecpError: The language, the tokenizer or the aligner is unknown.

    Example:
        >>> align("We meet in Monday.", "We meet on Monday.", "en")
        [Edit(start=8, end=10, replacement='on', type='R:PREP', confidence=1.0)]
    """
    return Toolkit.create(lang, tokenizer, aligner).align(source, target)
