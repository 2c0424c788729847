"""All of a detector but its network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer

from gecp_engine import Subwords, encoder_positions, read_config


class DetectorConfig(BaseModel):
    """The file `detector.json`."""

    backbone: str
    unknown: int | None


@dataclass(frozen=True)
class Reader:
    description: DetectorConfig
    subwords: Subwords
    config: dict[str, Any]
    """The encoder's."""

    @classmethod
    def read(cls, folder: Path) -> "Reader":
        description = DetectorConfig.model_validate_json((folder / "detector.json").read_bytes())
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return cls(description, Subwords(tokenizer, description.unknown), read_config(folder))

    def write(self, folder: Path) -> None:
        (folder / "detector.json").write_text(self.description.model_dump_json(indent=2), "utf-8")
        (folder / "tokenizer.json").write_text(self.subwords.tokenizer.to_str(), "utf-8")

    @property
    def limit(self) -> int:
        return encoder_positions(self.config) - 2

    def encode(self, sentences: Sequence[Sequence[str]]) -> tuple[list[list[int]], list[list[int]]]:
        """The ids of each sentence, and the position of each word in them."""
        encoded = [*map(self.subwords.encode, sentences)]
        return [ids for ids, _ in encoded], [starts[1:] for _, starts in encoded]
