"""Language-independent tokenizers."""

import regex

from gecp.text.edits import Token

URL = r"""(?:[a-zA-Z][a-zA-Z0-9+]{1,15}://|www\.)[!#-;=?-~]*[A-Za-z0-9_/=#~&%+-]"""
"""A pattern for a URL, which is one token in any language and is never edited."""
EMAIL = r"[A-Za-z0-9][A-Za-z0-9._%+-]{0,63}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
"""A pattern for an email address, which is one token in any language and is never edited."""
# Marks, soft hyphens and joiners belong to the word that they stand in.
LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad\u200c\u200d_]*"
SYMBOL = r"[^\s\x1c-\x1f](?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{So}?)*"
"""A pattern for any one character but white space, with its combining marks. Put it last."""


class PatternTokenizer:
    """A tokenizer whose tokens are the matches of `pattern`. Subclass it to change the pattern.

    Example:
        >>> [token.text for token in PatternTokenizer().tokenize("It's 3.5 km.")]
        ["It's", '3.5', 'km', '.']
    """

    pattern = regex.compile(
        rf"{URL}|{EMAIL}|\d+(?:[.,:]\d+)+|{LETTERS}(?:['’ʼ-]{LETTERS})*|{SYMBOL}"
    )
    """A compiled pattern. Its matches must cover everything but white space."""

    def tokenize(self, text: str) -> list[Token]:
        """Split a text into tokens.

        Args:
            text: Any text.

        Returns:
            The matches of `pattern`, with their offsets.
        """
        return [Token(match[0], *match.span()) for match in self.pattern.finditer(text)]


class WhitespaceTokenizer(PatternTokenizer):
    """Splits as `str.split` does, for text that is already tokenized."""

    pattern = regex.compile(r"[^\s\x1c-\x1f]+")
