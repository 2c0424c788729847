"""The vocabulary of an imported network, which has learned from whole texts and not from gecp's
words. Its output is split into words again."""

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

_HIDDEN = "_"


class TextVocabulary(Vocabulary):
    max_pieces = 32  # A longer word is hidden from the network, and so is never edited.

    def __init__(
        self, tokenizer: Tokenizer, unknown: int | None, toolkit: Toolkit, spacing: Spacing
    ) -> None:
        super().__init__(tokenizer, unknown, spaced=False)
        self._toolkit, self._spacing = toolkit, spacing

    def encode(self, words: Iterable[str]) -> list[int]:
        return self.encode_text(self._text(words))

    def encode_prompted(self, prefix: str, words: Sequence[str]) -> tuple[list[int], int]:
        ids = self.encode_text(prefix + self._text(words))
        return ids, Prefix.similarity(self.encode_text(prefix.rstrip()), ids)

    def decode_words(self, words: Sequence[str], ids: Sequence[int]) -> Iterator[tuple[str, int]]:
        """A tokenizer loses information, so compare the output with the source after a round
        trip through the tokenizer. Where the round trip changes the source, keep the source's
        words."""
        round_trip = self._split(self._decoded(self.encode(words)))
        new = self._split(self._decoded(ids))
        starts = self._starts(new, ids)
        lost = changed_blocks(round_trip, words)
        blocks = [(block, False) for block in lost]
        places: list[int] = []  # for each word of the round trip, its index in `new`
        firsts, shift = {}, 0
        for change in changed_blocks(round_trip, new):
            places += range(len(places) + shift, change.start + shift)
            firsts[change] = change.start + shift
            places += [firsts[change]] * (change.end - change.start)
            shift += len(change.words) - (change.end - change.start)
            is_clear = not any(change.start < o.end and o.start < change.end for o in lost)
            if is_clear and all(w.isprintable() and NO_WORD not in w for w in change.words):
                blocks.append((change, True))
        places += range(len(places) + shift, len(round_trip) + shift + 1)

        at = 0
        blocks.sort(key=lambda pair: (pair[0].start, pair[0].end, not pair[1]))
        for block, is_new in [*blocks, (TokenEdit(len(round_trip), len(round_trip), ()), False)]:
            yield from ((round_trip[i], starts[places[i]]) for i in range(at, block.start))
            for n, word in enumerate(block.words):
                yield word, starts[firsts[block] + n if is_new else places[block.start]]
            at = block.end

    def split_word(self, word: str) -> tuple[int, ...]:
        ids = self.encode_text(f" {word}")
        return tuple(ids) if 0 < len(ids) <= self.max_pieces else (self.unknown,)

    def encode_text(self, text: str) -> list[int]:
        return [i if self._is_text(i) else self.unknown for i in super().encode_text(text)]

    def _text(self, words: Iterable[str]) -> str:
        def fits(word: str) -> bool:
            return self.knows(word) or len(self.encode_text(f" {word}")) <= self.max_pieces

        shown = tuple(word if fits(word) else _HIDDEN for word in words)
        if self._spacing == "tokens" or not shown:
            return " ".join(shown)
        edits = edit_prose("", [], [TokenEdit(0, 0, shown)], self._toolkit.language.space)
        return edits[0].replacement

    def _decoded(self, ids: Sequence[int]) -> str:
        kept = [piece for piece in ids if piece == self.unknown or self._is_text(piece)]
        text: str = self.tokenizer.decode(kept, skip_special_tokens=False)
        return text.replace(str(self.tokenizer.id_to_token(self.unknown)), NO_WORD)

    def _split(self, text: str) -> list[str]:
        return self._toolkit.words(text, tokenized=self._spacing == "tokens")

    def _starts(self, words: Sequence[str], ids: Sequence[int]) -> list[int]:
        """Return the position of each word's first subword, and then the end."""
        ends = (len("".join(self._decoded(ids[: n + 1]).split())) for n in range(len(ids)))
        reached = list(accumulate(ends, max))
        offsets = list(accumulate(map(len, words), initial=0))[:-1]
        return [*(bisect_right(reached, offset) for offset in offsets), len(ids)]
