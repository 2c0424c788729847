"""Splits words into a backbone's subwords."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tokenizers import Tokenizer

MAX_PIECES = 4  # of a word reach the encoder. Its text stays whole, since only edits change text.

_PLAIN = str.maketrans("‘’“”—–…", "''\"\"--.")


def framing(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """Make a tokenizer take any text as it is, and return the ids before and after a sentence."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # so that `[SEP]` in a text is text
    framed = tokenizer.encode("a")
    special = framed.special_tokens_mask
    return framed.ids[: special.index(0)], framed.ids[len(special) - special[::-1].index(0) :]


def forms(word: str) -> Iterator[str]:
    """The spellings to try a word in, until the vocabulary knows one."""
    # Curly quotes and straight ones are the same to a grammar.
    plain = unicodedata.normalize("NFC", word).translate(_PLAIN).encode(errors="replace").decode()
    yield plain
    yield plain.lower()


class Subwords:
    def __init__(self, tokenizer: Tokenizer, unknown: int | None) -> None:
        self.tokenizer = tokenizer
        self.unknown = unknown
        self.opening, self.closing = framing(tokenizer)
        self.pieces = lru_cache(maxsize=200_000)(self._pieces)

    def encode(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The ids of a sentence, and the position of its start and of each word in them."""
        ids, starts = list(self.opening), [0]
        for word in words:
            starts.append(len(ids))
            ids += self.pieces(word)
        return ids + self.closing, starts

    def cost(self, word: str) -> int:
        return len(self.pieces(word))

    def knows(self, word: str) -> bool:
        return self.unknown not in self.pieces(word)

    def whole_words(self) -> Iterator[str]:
        """The words that are a single subword, in the vocabulary's order."""
        for index in range(self.tokenizer.get_vocab_size()):
            word = self.tokenizer.decode([index]).strip()
            if word and word.isprintable() and self.pieces(word) == (index,):
                yield word

    def _pieces(self, word: str) -> tuple[int, ...]:
        ids: list[int] = []
        for form in forms(word):
            ids = self.tokenizer.encode(f" {form}", add_special_tokens=False).ids
            if ids and self.unknown not in ids:
                break
        if len(ids) > 1 and not self.tokenizer.decode(ids[:1], skip_special_tokens=False).strip():
            ids = ids[1:]  # a bare space cannot stand for the word
        return tuple(ids[:MAX_PIECES]) or (self.unknown or 0,)
