"""The detector (section 3 of the paper): an encoder that tags each word as erroneous or not."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor, nn

from gecp_torch.backbone import empty_encoder, encoder_positions, load_masked_model, slot_states
from gecp_torch.subwords import Subwords
from gecp_torch.weights import load_strictly, save_tensors


class Description(BaseModel):
    """The file `detector.json`."""

    backbone: str
    unknown: int | None


class Detector(nn.Module):
    def __init__(self, description: Description, encoder: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.description = description
        self.subwords = Subwords(tokenizer, description.unknown)
        self.limit = encoder_positions(encoder) - 2
        self.encoder = encoder
        self.head = nn.Linear(encoder.config.hidden_size, 1)
        # Most words are right, and the head starts out knowing that.
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.constant_(self.head.bias, -2.0)

    @classmethod
    def build(cls, name: str) -> "Detector":
        backbone = load_masked_model(name)
        description = Description(backbone=name, unknown=backbone.unknown)
        return cls(description, backbone.encoder, backbone.tokenizer)

    @classmethod
    def read(cls, folder: Path) -> "Detector":
        description = Description.model_validate_json((folder / "detector.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        detector = cls(description, empty_encoder(folder), tokenizer)
        load_strictly(detector, folder / "model.safetensors")
        return detector

    def write(self, folder: Path) -> None:
        (folder / "detector.json").write_text(self.description.model_dump_json(indent=2), "utf-8")
        (folder / "tokenizer.json").write_text(self.subwords.tokenizer.to_str(), "utf-8")
        (folder / "config.json").write_text(self.encoder.config.to_json_string(), "utf-8")
        save_tensors(self.state_dict(), folder / "model.safetensors")

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """The logit of each word, sentence after sentence."""
        ids, starts = zip(*map(self.subwords.encode, sentences), strict=True)
        logits: Tensor = self.head(slot_states(self.encoder, ids, [own[1:] for own in starts]))
        return logits[:, 0].float()
