"""English tokens, close to spaCy's, on which the BEA-2019 corpora are split."""

import regex

from gecp.plugin import PatternTokenizer
from gecp.plugin.text import EMAIL, SYMBOL, URL

ABBREVIATIONS = frozenset("mr mrs ms dr prof st jr sr vs inc ltd corp mt".split())

_CLITIC = r"(?i:n['’]t|['’](?:s|m|d|ll|re|ve))\b"
CLITIC = regex.compile(_CLITIC)
_LETTER = r"[\p{L}\p{N}\p{M}\u00ad\u200c\u200d_]"


_TOKENS = (
    URL,
    EMAIL,
    _CLITIC,
    rf"(?=\p{{Lu}})(?i:{'|'.join(sorted(ABBREVIATIONS))})\.",
    r"(?:\p{L}\.){2,}(?!\p{L})",  # e.g. and U.S.
    r"\d+(?:[.,:]\d+)+",
    r"(?i:can(?=not\b))",
    # A word runs over an apostrophe, as in o'clock, but stops before a clitic.
    rf"(?:(?!{_CLITIC})(?:{_LETTER}|(?<=\p{{L}})['’](?=\p{{L}})))+",
    r"\.{2,}|-{2,}",
    SYMBOL,
)


class EnglishTokenizer(PatternTokenizer):
    pattern = regex.compile("|".join(_TOKENS))
