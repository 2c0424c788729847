"""Tokenizers that know no language."""

import regex

from gecp.text.edits import Token

# Spans that are one token in any language, and that no corrector may touch.
URL = r"""(?:[a-zA-Z][a-zA-Z0-9+]{1,15}://|www\.)[!#-;=?-~]*[A-Za-z0-9_/=#~&%+-]"""
EMAIL = r"[A-Za-z0-9][A-Za-z0-9._%+-]{0,63}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
# Marks, soft hyphens and joiners belong to the word that they stand in.
LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad\u200c\u200d_]*"
# Any other character, with the marks that combine with it. Never white space.
SYMBOL = r"[^\s\x1c-\x1f](?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{So}?)*"


class PatternTokenizer:
    """The tokens are the matches of `pattern`. Subclass it for a language of your own."""

    pattern = regex.compile(
        rf"{URL}|{EMAIL}|\d+(?:[.,:]\d+)+|{LETTERS}(?:['’ʼ-]{LETTERS})*|{SYMBOL}"
    )

    def tokenize(self, text: str) -> list[Token]:
        return [Token(match[0], *match.span()) for match in self.pattern.finditer(text)]


class WhitespaceTokenizer(PatternTokenizer):
    """Splits as `str.split` does, for text that is already tokenized."""

    pattern = regex.compile(r"[^\s\x1c-\x1f]+")
