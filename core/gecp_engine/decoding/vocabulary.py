"""Turns words into the subwords of an encoder-decoder, and its output back into words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from gecp.system.errors import GecpError
from gecp.text.alignment import changed_blocks
from gecp_engine.subwords import Subwords, spellings

NO_WORD = "\ufffd"
"""The text that stands for output that is no word."""


class Vocabulary(Subwords):
    """The subwords of an encoder-decoder, which are also turned back into words."""

    max_pieces = 16  # A longer word is read as unknown, and so is never edited.
    unknown: int

    def __init__(self, tokenizer: Tokenizer, unknown: int | None, spaced: bool) -> None:
        super().__init__(tokenizer, unknown)
        if unknown is None or not self.closing:
            raise GecpError(
                "The backbone's tokenizer lacks an unknown token or an end token. "
                "Give another --backbone."
            )
        self._is_wordpiece = isinstance(tokenizer.model, models.WordPiece)
        if self._is_wordpiece and spaced:  # Otherwise `n't` would come back as three words.
            tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        added = tokenizer.get_added_tokens_decoder()
        self._special = {index for index, token in added.items() if token.special}

    @classmethod
    def learn(cls, words: Iterable[str], size: int, spaced: bool) -> "Vocabulary":
        """Learn a byte-pair encoding over bytes, so that every character can be written."""
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            special_tokens=["<unk>", "<s>", "</s>"],
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        tokenizer.train_from_iterator((f" {next(spellings(word))}" for word in words), trainer)
        tokenizer.post_processor = processors.TemplateProcessing(
            single="<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
        )
        return cls(tokenizer, 0, spaced)

    @property
    def size(self) -> int:
        return int(self.tokenizer.get_vocab_size())

    @property
    def end(self) -> int:
        return self.closing[0]

    def encode(self, words: Iterable[str]) -> list[int]:
        return [piece for word in words for piece in self.pieces(word)]

    def encode_prompted(self, prefix: str, words: Sequence[str]) -> tuple[list[int], int]:
        """Return the subwords of a prompt and a sentence, and how many of them are the prompt's."""
        return self.encode([*prefix.split(), *words]), len(self.encode(prefix.split()))

    def decode_words(self, words: Sequence[str], ids: Sequence[int]) -> Iterator[tuple[str, int]]:
        """Yield each word of the output, with the position of its first subword.

        A word whose subwords were copied keeps the source's text, whatever the tokenizer made of
        it.
        """
        old: list[str] = []
        sizes: dict[int, tuple[str, int]] = {}  # by its first group: a source word, and its groups
        for word in words:
            pieces = self.pieces(word)
            groups = [str(pieces[start:end]) for start, end in self.groups(pieces)]
            sizes[len(old)] = word, len(groups)
            old += groups
        ranges = list(self.groups(ids))
        new = [str(tuple(ids[start:end])) for start, end in ranges]

        origins: list[int] = []  # for each new group, the old one that it copies, or -1
        position = 0
        for block in changed_blocks(old, new):
            origins += [*range(position, block.start), *[-1] * len(block.words)]
            position = block.end
        origins += range(position, len(old))

        index = 0
        while index < len(new):
            origin, (start, end) = origins[index], ranges[index]
            word, size = sizes.get(origin, ("", 0))
            if not size or origins[index : index + size] != list(range(origin, origin + size)):
                word, size = self.word(ids[start:end]) or NO_WORD, 1
            yield word, start
            index += size

    def groups(self, ids: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Yield the range of each word in `ids`."""
        starts = [i for i, piece in enumerate(ids) if not i or self._starts_word(piece)]
        return pairwise([*starts, len(ids)])

    def word(self, ids: Sequence[int]) -> str | None:
        """Return the text of one group of subwords, or None if the group is no word."""
        if not all(map(self._is_text, ids)):
            return None
        text: str = self.tokenizer.decode(list(ids)).strip()
        is_fragment = self._is_wordpiece and not self._starts_word(ids[0])
        is_word = text and text.isprintable() and not {" ", NO_WORD} & set(text)
        return text if is_word and not is_fragment else None

    def name(self, piece: int) -> str:
        """Return a subword as a reader would write it. The ids after the last are span marks."""
        if piece >= self.size:
            number, closes = divmod(piece - self.size, 2)
            return f"<{'/' * closes}s{number + 1}>"
        text: str = self.tokenizer.decode([piece], skip_special_tokens=False).strip()
        return text or str(self.tokenizer.id_to_token(piece))

    def _is_text(self, piece: int) -> bool:
        return piece < self.size and piece not in self._special

    def _starts_word(self, piece: int) -> bool:
        if not self._is_text(piece):
            return True
        token = str(self.tokenizer.id_to_token(piece))
        return not token.startswith("##") if self._is_wordpiece else token[0] in "Ġ▁"

    def split_word(self, word: str) -> tuple[int, ...]:
        for form in spellings(word):
            ids = self.encode_text(f" {form}")
            if 0 < len(ids) <= self.max_pieces and self._special.isdisjoint(ids):
                return tuple(ids)
        return (self.unknown,)
