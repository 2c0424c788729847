"""GECToR's network: an encoder with one head for labels and one for detection."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from gecp_engine import Subwords
from gecp_gector.config import CONFIG_FILE, GectorConfig, read_files, text_limit
from gecp_torch import WordEncoder


class Network(WordEncoder[GectorConfig]):
    config_file = CONFIG_FILE

    def __init__(self, config: GectorConfig, subwords: Subwords, encoder: Any) -> None:
        super().__init__(config, subwords, encoder)
        self.limit = text_limit(config, subwords, encoder.config.to_dict())
        self.label_head = nn.Linear(self.width, len(config.labels))
        self.detect_head = nn.Linear(self.width, config.detections)
        self.is_cold = False
        """Whether only the heads are trained."""

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Return the label logits and the detection logits of each sentence's start and words."""
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self.is_cold):
            states = self.word_states(sentences, with_start=True)
        return self.label_head(states).float(), self.detect_head(states).float()


def read_network(folder: Path) -> Network:
    return Network.read(folder, *read_files(folder))
