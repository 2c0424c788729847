"""How words become an encoder-decoder's input and output."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from gecp.plugin import Toolkit
from gecp_engine.decoding.text_vocabulary import TextVocabulary
from gecp_engine.decoding.values import DEFAULT_POSITIONS, EncoderDecoderConfig, Source
from gecp_engine.decoding.vocabulary import Vocabulary
from gecp_engine.engines import encoder_positions, read_config


@dataclass(frozen=True)
class Codec:
    description: EncoderDecoderConfig
    vocabulary: Vocabulary
    config: dict[str, Any]
    """The backbone's."""

    @classmethod
    def read(cls, folder: Path, toolkit: Toolkit) -> "Codec":
        description = EncoderDecoderConfig.read(folder)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        vocabulary = (
            TextVocabulary(tokenizer, description.unknown, toolkit, description.spacing)
            if description.spacing
            else Vocabulary(tokenizer, description.unknown, toolkit.language.spaced)
        )
        return cls(description, vocabulary, read_config(folder))

    def write(self, folder: Path) -> None:
        (folder / "generator.json").write_text(self.description.model_dump_json(indent=2), "utf-8")
        (folder / "tokenizer.json").write_text(self.vocabulary.tokenizer.to_str(), "utf-8")

    @property
    def positions(self) -> int:
        """The longest input or output. T5, for one, names no limit."""
        if self.description.shape and self.config:
            return encoder_positions(self.config)
        return int(self.config.get("max_position_embeddings", DEFAULT_POSITIONS))

    @property
    def first(self) -> list[int]:
        """What the decoder reads before it writes."""
        opening = self.vocabulary.opening
        if self.description.shape:
            return [*opening, 0][:1]
        start = self.config.get("decoder_start_token_id")
        return [*opening] if start is None else [start, *opening]

    @cached_property
    def limit(self) -> int:
        """The most subwords of text in a source. It leaves its output room to grow by half."""
        prompt = self.vocabulary.prompted(self.description.prefix, ())[1]
        room = self.positions - 2 * self.description.marks - prompt - 4
        return min(self.description.max_tokens, 2 * room // 3)

    def source(self, body: Sequence[int], draft: Iterable[int] | None = None) -> Source:
        """`draft` is positions in `body`: by default, all."""
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        places = [*(range(len(body)) if draft is None else draft), len(body)]
        return Source((*opening, *body, *closing), tuple(len(opening) + i for i in places))

    def sentence(self, words: Sequence[str]) -> Source:
        body, prompt = self.vocabulary.prompted(self.description.prefix, words)
        return self.source(body, range(prompt, len(body)))

    def target(self, words: Iterable[str]) -> list[int]:
        return [*self.vocabulary.encode(words), self.vocabulary.end]

    def longest_output(self, source: Source) -> int:
        return min(2 * len(source.draft) + 10, self.positions - len(self.first))
