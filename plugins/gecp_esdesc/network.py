"""The detector (section 3 of the paper): an encoder that tags each word as erroneous or not."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from gecp_engine import Subwords
from gecp_esdesc.config import CONFIG_FILE, DetectorConfig
from gecp_torch import WordEncoder, load_masked_model


class Detector(WordEncoder[DetectorConfig]):
    config_file = CONFIG_FILE

    def __init__(self, config: DetectorConfig, subwords: Subwords, encoder: Any) -> None:
        super().__init__(config, subwords, encoder)
        self.head = nn.Linear(self.width, 1)
        # Most words are correct, and the head starts out predicting that.
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.constant_(self.head.bias, -2.0)

    @classmethod
    def from_backbone(cls, name: str) -> "Detector":
        backbone = load_masked_model(name)
        config = DetectorConfig(backbone=name, unknown=backbone.unknown)
        return cls(config, config.subwords(backbone.tokenizer), backbone.encoder)

    def share(self, encoder: Any) -> bool:
        """Take `encoder` in place of the own one if their weights are equal, and return whether
        they are. The other's embeddings may have further rows, for the marks."""
        ours, theirs = self.encoder.state_dict(), encoder.state_dict()
        if ours.keys() != theirs.keys():
            return False
        if all(weight.equal(theirs[name][: len(weight)]) for name, weight in ours.items()):
            self.encoder = encoder
        return self.encoder is encoder

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return the logit of each word, sentence after sentence."""
        logits: Tensor = self.head(self.word_states(sentences))
        return logits[:, 0].float()
