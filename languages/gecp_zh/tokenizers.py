"""Chinese tokens: characters by default, or a segmenter's words."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import regex

from gecp import GecpError
from gecp.plugin import PatternTokenizer, Token
from gecp.plugin.text import EMAIL, SYMBOL, URL
from gecp_zh.lexicon import jieba_segmenter

_HAN_RUN = regex.compile(r"\p{Han}+(?!\p{M})")


class CharacterTokenizer(PatternTokenizer):
    """Makes each character a token, but keeps numbers and Latin words whole."""

    pattern = regex.compile(
        rf"{URL}|{EMAIL}|\d+(?:\.\d+)+|[\p{{Latin}}\d][\p{{Latin}}\d\p{{M}}\u00ad]*|{SYMBOL}"
    )


class _Segmenter(CharacterTokenizer):
    """Joins Chinese characters into words, and splits all else as the character tokenizer does."""

    cut: Callable[[str], Iterable[str]]

    def tokenize(self, text: str) -> list[Token]:
        inside_word: set[int] = set()
        for run in _HAN_RUN.finditer(text):
            start = run.start()
            for word in self.cut(run[0]):
                inside_word.update(range(start + 1, start + len(word)))
                start += len(word)
        tokens: list[Token] = []
        for token in super().tokenize(text):
            start = tokens.pop().start if token.start in inside_word else token.start
            tokens.append(Token(text[start : token.end], start, token.end))
        return tokens


class JiebaTokenizer(_Segmenter):
    def __init__(self) -> None:
        self.cut = jieba_segmenter().cut


class PkusegTokenizer(_Segmenter):
    def __init__(self) -> None:
        self.cut = _pkuseg(os.environ.get("GECP_PKUSEG_MODEL", "spacy_ontonotes")).cut


@cache
def _pkuseg(model: str) -> Any:
    try:
        import spacy_pkuseg
    except ImportError:
        raise GecpError(
            "pkuseg is not installed. Install gecp's `pkuseg` extra, or use --tokenizer jieba."
        ) from None
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return spacy_pkuseg.pkuseg(model)
    except Exception as error:
        raise GecpError(
            f"pkuseg's model {model!r} cannot be downloaded or read ({error}). Set "
            "GECP_PKUSEG_MODEL to a folder that holds one, or use --tokenizer jieba."
        ) from error
