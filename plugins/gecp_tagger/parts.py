"""A tagger's parts, built from a backbone or read from a checkpoint."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor

from gecp.plugin import Toolkit
from gecp_tagger.network import Network
from gecp_tagger.tags import TagSet
from gecp_tagger.vocabulary import Vocabulary
from gecp_torch.backbone import MaskedLanguageModel, empty_encoder, encoder_positions
from gecp_torch.subwords import MAX_PIECES, Subwords
from gecp_torch.weights import load_strictly, save_tensors

_CONTEXT = 16  # words on each side of a window that are read but not tagged


class Description(BaseModel):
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
    description: Description
    tags: TagSet
    subwords: Subwords
    vocabulary: Vocabulary
    network: Network

    @classmethod
    def build(
        cls,
        description: Description,
        backbone: MaskedLanguageModel,
        tags: TagSet,
        replaced: Counter[str],
        inserted: Counter[str],
        size: int,
    ) -> "Parts":
        """A new tagger. The counters hold the words that the training edits write."""
        subwords = Subwords(backbone.tokenizer, backbone.unknown)
        vocabulary = Vocabulary.build(replaced + inserted, subwords, tags.toolkit, size)
        network = Network(backbone.encoder, tags.size, [*map(subwords.pieces, vocabulary.words)])
        network.build_table()
        bias = torch.zeros(len(vocabulary.words))
        if backbone.bias is not None:
            bias = network.per_word(backbone.bias[:, None])[:, 0]
        for head, counts in ((network.replacement, replaced), (network.insertion, inserted)):
            seen = torch.tensor([counts[word] for word in vocabulary.words])
            head.start_from(backbone, bias + 0.5 * torch.log1p(10.0 * seen))
        return cls(description, tags, subwords, vocabulary, network)

    @classmethod
    def read(cls, folder: Path, toolkit: Toolkit) -> "Parts":
        description = Description.model_validate_json((folder / "tagger.json").read_bytes())
        tags = TagSet(toolkit, description.transforms)
        subwords = Subwords(
            Tokenizer.from_file(str(folder / "tokenizer.json")), description.unknown
        )
        words = json.loads((folder / "labels.json").read_bytes())
        network = Network(empty_encoder(folder), tags.size, [*map(subwords.pieces, words)])
        load_strictly(network, folder / "model.safetensors")
        network.build_table()
        return cls(
            description, tags, subwords, Vocabulary(words, toolkit.language.spelling), network
        )

    def write(self, folder: Path) -> None:
        texts = {
            "tagger.json": self.description.model_dump_json(indent=2),
            "labels.json": json.dumps(self.vocabulary.words, ensure_ascii=False, indent=0),
            "tokenizer.json": self.subwords.tokenizer.to_str(),
            "config.json": self.network.encoder.config.to_json_string(),
        }
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        save_tensors(self.network.state_dict(), folder / "model.safetensors")

    def operations(self, states: Tensor, sentences: Sequence[Sequence[str]]) -> Tensor:
        """The log-probability of each operation, for every slot of a batch."""
        words = [word for sentence in sentences for word in ("", *sentence)]
        own = [self.subwords.pieces(word)[0] for word in words]
        logits = self.network.operation_logits(states, own, self.vocabulary.rival_distances(words))
        return logits.log_softmax(-1)

    def windows(self, length: int) -> Iterator[Window]:
        """Overlapping windows that fit the encoder, and tag each word of a sentence once."""
        size = (encoder_positions(self.network.encoder) - 2) // MAX_PIECES
        context = min(_CONTEXT, size // 4)
        first = 0
        while first < length:
            start = max(0, first - context)
            end = min(length, start + size)
            last = end if end == length else end - context
            yield Window(start, first, last, end)
            first = last
