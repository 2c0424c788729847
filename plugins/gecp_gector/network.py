"""An encoder with two linear heads, and its files."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor, nn

from gecp_engine import encoder_positions
from gecp_gector.labels import Labels
from gecp_torch import empty_encoder, load_strictly, save_tensors, slot_states

MAX_PIECES = 5  # of a word reach the encoder
_LONGEST = 80  # subwords, as in GECToR's training


class GectorConfig(BaseModel):
    """The file `gector.json`."""

    labels: list[str]
    verbs: dict[str, str]
    start: list[int]
    """The ids of `$START`, which stands in the place of CLS. There is no SEP."""
    unknown: int
    leading_space: bool
    detections: int
    incorrect: int
    """The detector's class for an error."""
    keep_bias: float
    rounds: int


class Network(nn.Module):
    def __init__(self, description: GectorConfig, tokenizer: Tokenizer, encoder: Any) -> None:
        super().__init__()
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        self.description, self._tokenizer, self.encoder = description, tokenizer, encoder
        self.labels = Labels(description.labels, description.verbs)
        self.label_head = nn.Linear(encoder.config.hidden_size, len(description.labels))
        self.detect_head = nn.Linear(encoder.config.hidden_size, description.detections)
        self.pieces = lru_cache(maxsize=200_000)(self._pieces)

    @classmethod
    def read(cls, folder: Path) -> "Network":
        description = GectorConfig.model_validate_json((folder / "gector.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        network = cls(description, tokenizer, empty_encoder(folder))
        load_strictly(network, folder / "model.safetensors")
        return network

    def write(self, folder: Path) -> None:
        (folder / "gector.json").write_text(self.description.model_dump_json(), "utf-8")
        (folder / "tokenizer.json").write_text(self._tokenizer.to_str(), "utf-8")
        (folder / "config.json").write_text(self.encoder.config.to_json_string(), "utf-8")
        save_tensors(self.state_dict(), folder / "model.safetensors")

    @property
    def limit(self) -> int:
        """The most subwords of text that it reads at once."""
        positions = encoder_positions(self.encoder.config.to_dict())
        return min(_LONGEST, positions) - len(self.description.start)

    def cost(self, word: str) -> int:
        return len(self.pieces(word))

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """The logits of labels and of detection: for each sentence's start, and then its words."""
        rows, slots = [], []
        for words in sentences:
            rows.append(list(self.description.start))
            slots.append([0])
            for word in words:
                slots[-1].append(len(rows[-1]))
                rows[-1] += self.pieces(word)
        states = slot_states(self.encoder, rows, slots)
        return self.label_head(states).float(), self.detect_head(states).float()

    def _pieces(self, word: str) -> tuple[int, ...]:
        text = " " * self.description.leading_space + word.encode(errors="replace").decode()
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        return tuple(ids[:MAX_PIECES]) or (self.description.unknown,)
