"""A tagger's tags, words and subwords, without its network."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gecp.plugin import Toolkit
from gecp_engine import Array, Subwords, read_config, read_tokenizer, text_limit
from gecp_tagger.tags import TagSet
from gecp_tagger.vocabulary import COMMON_WORDS, Vocabulary

_CONTEXT = 16  # This many words on each side of a window are read but not tagged.


class TaggerConfig(BaseModel):
    """The contents of the file `tagger.json`."""

    backbone: str
    transforms: list[str]
    unknown: int | None
    rounds: int
    mask: int | None = None
    """The subword that stands for a gap. A tagger of checkpoint format 1 has none. It inserts one
    word in a round, which it chooses from the state before that place, and swaps single words."""

    @property
    def phrases(self) -> bool:
        """Whether the tagger inserts and moves whole phrases."""
        return self.mask is not None


@dataclass(frozen=True)
class Window:
    """The words `start` to `end` are encoded, and of those, `first` to `last` are tagged."""

    start: int
    first: int
    last: int
    end: int


@dataclass(frozen=True)
class TaggerCodec:
    config: TaggerConfig
    tags: TagSet
    subwords: Subwords
    vocabulary: Vocabulary
    backbone_config: dict[str, Any]
    """The encoder's `config.json`."""

    @classmethod
    def read(cls, folder: Path, toolkit: Toolkit) -> "TaggerCodec":
        config = TaggerConfig.model_validate_json((folder / "tagger.json").read_bytes())
        tags = TagSet(toolkit, config.transforms, config.phrases)
        subwords = Subwords(read_tokenizer(folder), config.unknown, config.mask)
        words = json.loads((folder / "labels.json").read_bytes())
        vocabulary = Vocabulary(words, toolkit.language.spelling)
        return cls(config, tags, subwords, vocabulary, read_config(folder))

    def pieces(self) -> list[tuple[int, ...]]:
        """Return the subwords of each word that the tagger can write."""
        return [*map(self.subwords.pieces, self.vocabulary.words)]

    def slot_features(self, words: Sequence[str]) -> tuple[list[int], Array]:
        """Return the first subword of each slot's word, and its spelling distances to the common
        words."""
        first_pieces = [self.subwords.pieces(word)[0] for word in words]
        return first_pieces, self.vocabulary.distances(words, COMMON_WORDS)

    @property
    def window_size(self) -> int:
        """The most words that always fit into the encoder."""
        return text_limit(self.backbone_config) // Subwords.max_pieces

    def windows(self, length: int) -> Iterator[Window]:
        """Yield overlapping windows that fit into the encoder and tag each word once."""
        size = self.window_size
        context = min(_CONTEXT, size // 4)
        first = 0
        while first < length:
            start = max(0, first - context)
            end = min(length, start + size)
            last = end if end == length else end - context
            yield Window(start, first, last, end)
            first = last
