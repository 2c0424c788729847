"""GECToR's configuration and subwords, which need no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer

from gecp_engine import Subwords, encoder_positions, read_tokenizer

CONFIG_FILE = "gector.json"


class GectorConfig(BaseModel):
    """The contents of the file `gector.json`."""

    labels: list[str]
    verbs: dict[str, str] | None
    """GECToR's table of verb forms. Without it, the language inflects the verbs."""
    start: list[int]
    """The ids of `$START`. Without any, the first special token stands for the start."""
    framed: bool = False
    """Whether CLS and SEP surround `$START` and the sentence."""
    max_pieces: int = 5
    max_length: int = 80
    unknown: int
    leading_space: bool = True
    detections: int
    incorrect: int
    """The detector's class for an error."""
    keep_bias: float = 0
    rounds: int = 5
    imported: bool = True


class GectorSubwords(Subwords):
    """Splits words exactly as GECToR does, without trying other spellings."""

    def __init__(self, tokenizer: Tokenizer, config: GectorConfig) -> None:
        super().__init__(tokenizer, config.unknown)
        if not config.framed:
            self.opening, self.closing = [], []
        self._start_position, self._config = len(self.opening) if config.start else 0, config
        self.opening += config.start

    def encode_sentence(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        ids, starts = super().encode_sentence(words)
        return ids, [self._start_position, *starts[1:]]

    def split_word(self, word: str) -> tuple[int, ...]:
        ids = self.encode_text(" " * self._config.leading_space + word)
        return tuple(ids[: self._config.max_pieces]) or (self._config.unknown,)


def read_files(folder: Path) -> tuple[GectorConfig, GectorSubwords]:
    config = GectorConfig.model_validate_json((folder / CONFIG_FILE).read_bytes())
    return config, GectorSubwords(read_tokenizer(folder), config)


def text_limit(config: GectorConfig, subwords: Subwords, backbone: dict[str, Any]) -> int:
    return min(config.max_length, encoder_positions(backbone)) - subwords.length(())
