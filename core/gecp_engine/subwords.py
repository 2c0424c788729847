"""Splits words into a backbone's subwords."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

from tokenizers import Tokenizer

from gecp.plugin import Toolkit

GAP = "_ _"
"""The place of a missing word, which the encoder reads as its mask. No token has a space."""
_FROM_DATA = 5000  # At most this many of a network's words come from the training edits.
_STRAIGHTEN = str.maketrans("‘’“”—–…", "''\"\"--.")


class Subwords:
    """Encodes each word by itself, so that a network's output maps back to the words.

    Args:
        tokenizer: The backbone's tokenizer.
        unknown: The id of its unknown subword, if it has one.
        mask: The id for which the word `GAP` stands, if the network fills gaps.

    Example:
        ```python
        backbone = load_masked_model("distilroberta-base")
        ids, starts = Subwords(backbone.tokenizer, backbone.unknown).encode_sentence(["She", "go"])
        ```
    """

    max_pieces = 4
    """The most subwords of one word that the network reads. The word's text stays whole, since
    only edits change text."""

    def __init__(self, tokenizer: Tokenizer, unknown: int | None, mask: int | None = None) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A `[SEP]` in a user's text is only text.
        framed = tokenizer.encode("a")
        special = framed.special_tokens_mask
        self.tokenizer, self.unknown, self._mask = tokenizer, unknown, mask
        self.opening: list[int] = framed.ids[: special.index(0)]
        """The ids before a sentence."""
        self.closing: list[int] = framed.ids[len(special) - special[::-1].index(0) :]
        """The ids after a sentence."""
        self.pieces = lru_cache(maxsize=200_000)(self.split_word)
        """`split_word` with a cache."""

    def write(self, folder: Path) -> None:
        """Write `tokenizer.json` into a folder."""
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), "utf-8")

    def encode_sentence(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """Return a sentence's ids, and the positions in them of its start and of each word."""
        ids, starts = list(self.opening), [0]
        for word in words:
            starts.append(len(ids))
            ids += self.pieces(word)
        return ids + self.closing, starts

    def encode_batch(
        self, sentences: Sequence[Sequence[str]], with_start: bool = False
    ) -> tuple[list[list[int]], list[list[int]]]:
        """Return the ids of each sentence, and the position of each word in them. With
        `with_start`, the position of the sentence's start comes before those of its words."""
        encoded = [*map(self.encode_sentence, sentences)]
        return [ids for ids, _ in encoded], [starts[not with_start :] for _, starts in encoded]

    def cost(self, word: str) -> int:
        """Return the number of subwords in a word."""
        return len(self.pieces(word))

    def length(self, words: Sequence[str]) -> int:
        """Return the number of ids in a sentence, with those before and after it."""
        return len(self.opening) + sum(map(self.cost, words)) + len(self.closing)

    def knows(self, word: str) -> bool:
        """Return whether a word has no unknown subword."""
        return self.unknown not in self.pieces(word)

    def whole_words(self) -> Iterator[str]:
        """Yield the words that are a single subword, in the vocabulary's order."""
        for index in range(self.tokenizer.get_vocab_size()):
            word = self.tokenizer.decode([index]).strip()
            if word and word.isprintable() and self.pieces(word) == (index,):
                yield word

    def split_word(self, word: str) -> tuple[int, ...]:
        """Return the ids of one word. A network that splits words differently overrides this."""
        if word == GAP and self._mask is not None:
            return (self._mask,)
        ids: list[int] = []
        for form in spellings(word):
            ids = self.encode_text(f" {form}")
            if ids and self.unknown not in ids:
                break
        if len(ids) > 1 and not self.tokenizer.decode(ids[:1], skip_special_tokens=False).strip():
            ids = ids[1:]  # A bare space cannot stand for the word.
        return tuple(ids[: self.max_pieces]) or (self.unknown or 0,)

    def encode_text(self, text: str) -> list[int]:
        """Return the tokenizer's ids for any text, even one with a lone surrogate."""
        valid = text.encode(errors="replace").decode()
        ids: list[int] = self.tokenizer.encode(valid, add_special_tokens=False).ids
        return ids


def read_tokenizer(folder: Path) -> Tokenizer:
    """Read the tokenizer that `Subwords.write` has written.

    Args:
        folder: The folder that holds `tokenizer.json`.

    Returns:
        The tokenizer.

    Example:
        ```python
        subwords = Subwords(read_tokenizer(folder), config.unknown)
        ```
    """
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


def writable_words(
    written: Counter[str], subwords: Subwords, toolkit: Toolkit, size: int
) -> list[str]:
    """Choose the words that a network can write.

    Args:
        written: How often the training edits write each word.
        subwords: The backbone's subwords.
        toolkit: The language and its tokenizer.
        size: The most words.

    Returns:
        The words of the edits, commonest first, and then the backbone's own words.

    Example:
        ```python
        written = Counter(word for pair in pairs for edit in pair.edits for word in edit.words)
        words = writable_words(written, subwords, job.toolkit, 10_000)
        ```
    """
    learned = (word for word, _ in written.most_common(_FROM_DATA) if subwords.knows(word))
    pretrained = (
        word
        for word in subwords.whole_words()
        if word.isalpha() and toolkit.language.can_write(word) and toolkit.words(word) == [word]
    )
    return list(dict.fromkeys([*learned, *islice(pretrained, size)]))[:size]


def spellings(word: str) -> Iterator[str]:
    """Yield the spellings in which to try a word, until the vocabulary knows one."""
    # Curly quotes and straight ones are the same to a grammar.
    normalized = unicodedata.normalize("NFC", word).translate(_STRAIGHTEN)
    plain = normalized.encode(errors="replace").decode()
    yield plain
    yield plain.lower()
