"""The detector (section 3 of the paper): an encoder that tags each word as erroneous or not."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from gecp_engine import Subwords
from gecp_esdesc.reader import DetectorConfig, Reader
from gecp_torch import empty_encoder, load_masked_model, load_strictly, save_tensors, slot_states


class Detector(nn.Module):
    def __init__(self, reader: Reader, encoder: Any) -> None:
        super().__init__()
        self.reader = reader
        self.encoder = encoder
        self.head = nn.Linear(encoder.config.hidden_size, 1)
        # Most words are right, and the head starts out knowing that.
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.constant_(self.head.bias, -2.0)

    @classmethod
    def build(cls, name: str) -> "Detector":
        backbone = load_masked_model(name)
        description = DetectorConfig(backbone=name, unknown=backbone.unknown)
        subwords = Subwords(backbone.tokenizer, backbone.unknown)
        config = backbone.encoder.config.to_dict()
        return cls(Reader(description, subwords, config), backbone.encoder)

    @classmethod
    def read(cls, folder: Path) -> "Detector":
        detector = cls(Reader.read(folder), empty_encoder(folder))
        load_strictly(detector, folder / "model.safetensors")
        return detector

    def write(self, folder: Path) -> None:
        self.reader.write(folder)
        (folder / "config.json").write_text(self.encoder.config.to_json_string(), "utf-8")
        save_tensors(self.state_dict(), folder / "model.safetensors")

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """The logit of each word, sentence after sentence."""
        logits: Tensor = self.head(slot_states(self.encoder, *self.reader.encode(sentences)))
        return logits[:, 0].float()
