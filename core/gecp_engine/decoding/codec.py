"""Turns words into the input and the output of an encoder-decoder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gecp.plugin import Toolkit
from gecp_engine.decoding.text_vocabulary import TextVocabulary
from gecp_engine.decoding.values import DEFAULT_POSITIONS, EncoderDecoderConfig, Source, SpanContext
from gecp_engine.decoding.vocabulary import Vocabulary
from gecp_engine.engines import encoder_positions, read_config
from gecp_engine.subwords import read_tokenizer


@dataclass(frozen=True)
class Codec:
    """An encoder-decoder's configuration and vocabulary, without its network."""

    config: EncoderDecoderConfig
    vocabulary: Vocabulary
    backbone_config: dict[str, Any]
    """The backbone's `config.json`."""

    @classmethod
    def read(cls, folder: Path, toolkit: Toolkit) -> "Codec":
        """Read the codec from a checkpoint's folder."""
        config = EncoderDecoderConfig.read(folder)
        tokenizer = read_tokenizer(folder)
        vocabulary = (
            TextVocabulary(tokenizer, config.unknown, toolkit, config.spacing)
            if config.spacing
            else Vocabulary(tokenizer, config.unknown, toolkit.language.spaced)
        )
        return cls(config, vocabulary, read_config(folder))

    def write(self, folder: Path) -> None:
        """Write `generator.json` and `tokenizer.json` into a folder."""
        (folder / "generator.json").write_text(self.config.model_dump_json(indent=2), "utf-8")
        self.vocabulary.write(folder)

    @property
    def positions(self) -> int:
        """The length of the longest input or output. Some networks, such as T5, state no limit."""
        if self.config.shape and self.backbone_config:
            return encoder_positions(self.backbone_config)
        return int(self.backbone_config.get("max_position_embeddings", DEFAULT_POSITIONS))

    @property
    def decoder_start(self) -> list[int]:
        """The ids that the decoder reads before it writes."""
        opening = self.vocabulary.opening
        if self.config.shape:
            return [*opening, 0][:1]
        start = self.backbone_config.get("decoder_start_token_id")
        return [*opening] if start is None else [start, *(opening if self.config.bos else ())]

    @cached_property
    def limit(self) -> int:
        """The most subwords of text in a source. This leaves the output room to grow by half."""
        prompt = self.vocabulary.encode_prompted(self.config.prefix, ())[1]
        room = self.positions - 2 * self.config.marks - prompt - 4
        return min(self.config.max_tokens, 2 * room // 3)

    def frame(self, body: Sequence[int], draft: Iterable[int] | None = None) -> Source:
        """Add the opening and closing ids to `body`. `draft` holds the positions in `body` that
        an unchanged output copies, which by default are all."""
        opening, closing = self.vocabulary.opening, self.vocabulary.closing
        places = [*(range(len(body)) if draft is None else draft), len(body)]
        return Source((*opening, *body, *closing), tuple(len(opening) + i for i in places))

    def encode_source(self, words: Sequence[str]) -> Source:
        """Encode a sentence, after any prompt, for the encoder."""
        body, prompt = self.vocabulary.encode_prompted(self.config.prefix, words)
        return self.frame(body, range(prompt, len(body)))

    def encode_target(self, words: Iterable[str]) -> list[int]:
        """Encode the words that the decoder should write, up to the end token."""
        return [*self.vocabulary.encode(words), self.vocabulary.end]

    def span_context(self, source: Source) -> SpanContext:
        """Return the text that leads up to each marked span, if the decoder reads that text.
        The output ends with the last span."""
        if not self.config.context:
            return SpanContext()
        ids, opening, closing = source.unchanged, self.vocabulary.size, self.vocabulary.size + 1
        starts = [0, *(place + 1 for place, token in enumerate(ids) if token == closing)]
        parts = (tuple(ids[start : ids.index(opening, start) + 1]) for start in starts[:-1])
        return SpanContext(closing, (*parts, (self.vocabulary.end,)))

    def longest_output(self, source: Source) -> int:
        """Return the number of subwords after which decoding gives up."""
        return min(2 * len(source.draft) + 10, self.positions - len(self.decoder_start))
