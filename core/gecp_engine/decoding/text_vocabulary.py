"""The vocabulary of an imported network, which has learned from whole texts and not from gecp's
words. What it writes is split into words again."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Literal

from rapidfuzz.distance import Prefix
from tokenizers import Tokenizer

from gecp.plugin import TokenEdit, Toolkit
from gecp.text.alignment import changed_blocks
from gecp.text.spacing import edit_prose
from gecp_engine.decoding.vocabulary import NO_WORD, Vocabulary

Spacing = Literal["prose", "tokens"]
"""Whether the network reads ordinary text, or tokens with spaces between."""

_MAX_PIECES = 32  # A longer word is hidden from the network, and so is never edited.
_HIDDEN = "_"


class TextVocabulary(Vocabulary):
    def __init__(
        self, tokenizer: Tokenizer, unknown: int | None, toolkit: Toolkit, spacing: Spacing
    ) -> None:
        super().__init__(tokenizer, unknown, spaced=False)
        self._kit, self._spacing = toolkit, spacing

    def encode(self, words: Iterable[str]) -> list[int]:
        return self._ids(self._text(words))

    def prompted(self, prefix: str, words: Sequence[str]) -> tuple[list[int], int]:
        ids = self._ids(prefix + self._text(words))
        return ids, Prefix.similarity(self._ids(prefix.rstrip()), ids)

    def written(self, words: Sequence[str], ids: Sequence[int]) -> Iterator[tuple[str, int]]:
        """A tokenizer loses things. So the output is compared with the echo of the source, and
        where that echo is not the source, the source stays."""
        echo = self._split(self._decoded(self.encode(words)))
        new = self._split(self._decoded(ids))
        starts = self._starts(new, ids)
        lost = changed_blocks(echo, words)
        blocks = [(block, False) for block in lost]
        places: list[int] = []  # for each word of the echo, where in `new` it or its change is
        firsts, shift = {}, 0
        for change in changed_blocks(echo, new):
            places += range(len(places) + shift, change.start + shift)
            firsts[change] = change.start + shift
            places += [firsts[change]] * (change.end - change.start)
            shift += len(change.words) - (change.end - change.start)
            is_clear = not any(change.start < o.end and o.start < change.end for o in lost)
            if is_clear and all(w.isprintable() and NO_WORD not in w for w in change.words):
                blocks.append((change, True))
        places += range(len(places) + shift, len(echo) + shift + 1)

        at = 0
        blocks.sort(key=lambda own: (own[0].start, own[0].end, not own[1]))
        for block, is_new in [*blocks, (TokenEdit(len(echo), len(echo), ()), False)]:
            yield from ((echo[i], starts[places[i]]) for i in range(at, block.start))
            for n, word in enumerate(block.words):
                yield word, starts[firsts[block] + n if is_new else places[block.start]]
            at = block.end

    def _pieces(self, word: str) -> tuple[int, ...]:
        ids = self._ids(f" {word}")
        return tuple(ids) if 0 < len(ids) <= _MAX_PIECES else (self.unknown,)

    def _ids(self, text: str) -> list[int]:
        clean = text.encode(errors="replace").decode()
        ids: list[int] = self.tokenizer.encode(clean, add_special_tokens=False).ids
        return [piece if self._is_text(piece) else self.unknown for piece in ids]

    def _text(self, words: Iterable[str]) -> str:
        shown = tuple(
            word if self.knows(word) or len(self._ids(f" {word}")) <= _MAX_PIECES else _HIDDEN
            for word in words
        )
        if self._spacing == "tokens" or not shown:
            return " ".join(shown)
        return edit_prose("", [], [TokenEdit(0, 0, shown)], self._kit.language.space)[0].replacement

    def _decoded(self, ids: Sequence[int]) -> str:
        kept = [piece for piece in ids if piece == self.unknown or self._is_text(piece)]
        text: str = self.tokenizer.decode(kept, skip_special_tokens=False)
        return text.replace(str(self.tokenizer.id_to_token(self.unknown)), NO_WORD)

    def _split(self, text: str) -> list[str]:
        return self._kit.words(text, tokenized=self._spacing == "tokens")

    def _starts(self, words: Sequence[str], ids: Sequence[int]) -> list[int]:
        """The position of each word's first subword, and then the end."""
        ends = (len("".join(self._decoded(ids[: n + 1]).split())) for n in range(len(ids)))
        reached = list(accumulate(ends, max))
        offsets = list(accumulate(map(len, words), initial=0))[:-1]
        return [*(bisect_right(reached, offset) for offset in offsets), len(ids)]
