"""GECToR's network: an encoder with one head for labels and one for detection."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor, nn

from gecp_engine import Subwords, encoder_positions, read_tokenizer
from gecp_gector.labels import Labels
from gecp_torch import WordEncoder

_MAX_LENGTH = 80  # subwords, as in GECToR's training


class GectorConfig(BaseModel):
    """The contents of the file `gector.json`."""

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


class GectorSubwords(Subwords):
    """Splits words exactly as GECToR does, without trying other spellings."""

    max_pieces = 5

    def __init__(self, tokenizer: Tokenizer, config: GectorConfig) -> None:
        super().__init__(tokenizer, config.unknown)
        self.opening, self.closing, self._config = config.start, [], config

    def split_word(self, word: str) -> tuple[int, ...]:
        ids = self.encode_text(" " * self._config.leading_space + word)
        return tuple(ids[: self.max_pieces]) or (self._config.unknown,)


class Network(WordEncoder[GectorConfig]):
    config_file = "gector.json"

    def __init__(self, config: GectorConfig, subwords: Subwords, encoder: Any) -> None:
        super().__init__(config, subwords, encoder)
        positions = encoder_positions(encoder.config.to_dict())
        self.limit = min(_MAX_LENGTH, positions) - len(config.start)
        self.labels = Labels(config.labels, config.verbs)
        self.label_head = nn.Linear(self.width, len(config.labels))
        self.detect_head = nn.Linear(self.width, config.detections)

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Return the label logits and the detection logits of each sentence's start and words."""
        states = self.word_states(sentences, with_start=True)
        return self.label_head(states).float(), self.detect_head(states).float()


def read_network(folder: Path) -> Network:
    config = GectorConfig.model_validate_json((folder / Network.config_file).read_bytes())
    return Network.read(folder, config, GectorSubwords(read_tokenizer(folder), config))
