"""All of a tagger but its network: its tags, its words and its subwords."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer

from gecp.plugin import Toolkit
from gecp_engine import MAX_PIECES, Array, Subwords, encoder_positions, read_config
from gecp_tagger.tags import TagSet
from gecp_tagger.vocabulary import RIVALS, Vocabulary

_CONTEXT = 16  # words on each side of a window that are read but not tagged


class TaggerConfig(BaseModel):
    """The file `tagger.json`."""

    backbone: str
    transforms: list[str]
    unknown: int | None
    rounds: int


@dataclass(frozen=True)
class Window:
    """Words `start` to `end` are encoded, and of them `first` to `last` are tagged."""

    start: int
    first: int
    last: int
    end: int


@dataclass(frozen=True)
class Parts:
    description: TaggerConfig
    tags: TagSet
    subwords: Subwords
    vocabulary: Vocabulary
    config: dict[str, Any]
    """The encoder's."""

    @classmethod
    def read(cls, folder: Path, toolkit: Toolkit) -> "Parts":
        description = TaggerConfig.model_validate_json((folder / "tagger.json").read_bytes())
        tags = TagSet(toolkit, description.transforms)
        subwords = Subwords(
            Tokenizer.from_file(str(folder / "tokenizer.json")), description.unknown
        )
        words = json.loads((folder / "labels.json").read_bytes())
        vocabulary = Vocabulary(words, toolkit.language.spelling)
        return cls(description, tags, subwords, vocabulary, read_config(folder))

    def write(self, folder: Path) -> None:
        texts = {
            "tagger.json": self.description.model_dump_json(indent=2),
            "labels.json": json.dumps(self.vocabulary.words, ensure_ascii=False, indent=0),
            "tokenizer.json": self.subwords.tokenizer.to_str(),
        }
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")

    def pieces(self) -> list[tuple[int, ...]]:
        """The subwords of each word that can be written."""
        return [*map(self.subwords.pieces, self.vocabulary.words)]

    def rivalry(self, words: Sequence[str]) -> tuple[list[int], Array]:
        """For the word of each slot, its first subword and the distances of its rivals."""
        own = [self.subwords.pieces(word)[0] for word in words]
        return own, self.vocabulary.distances(words, RIVALS)

    @property
    def window_size(self) -> int:
        """The most words that always fit the encoder."""
        return (encoder_positions(self.config) - 2) // MAX_PIECES

    def windows(self, length: int) -> Iterator[Window]:
        """Overlapping windows that fit the encoder, and tag each word of a sentence once."""
        size = self.window_size
        context = min(_CONTEXT, size // 4)
        first = 0
        while first < length:
            start = max(0, first - context)
            end = min(length, start + size)
            last = end if end == length else end - context
            yield Window(start, first, last, end)
            first = last
