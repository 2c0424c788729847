"""What each of GECToR's implementations stores, in one form."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field
from tokenizers import Tokenizer
from torch import Tensor

from gecp import GecpError
from gecp.plugin import Options, TextFile
from gecp_gector.config import GectorConfig

_UNUSED = "encoder.pooler.", "encoder.embeddings.position_ids"


class GectorImportOptions(Options):
    backbone: str | None = None
    """The encoder that the checkpoint was trained from. Only its configuration and tokenizer are
    read. A model from the hub names its own."""
    dictionary: str | None = None
    """The path of `labels.txt`. By default, it is looked for beside the checkpoint and in
    `vocabulary/`."""
    verbs: str | None = None
    """The path of `verb-form-vocab.txt`. By default, it is looked for in the same places, and a
    model from the hub uses the language's own verb forms."""
    keep_bias: float | None = Field(None, ge=-1, le=1)
    """The bias that is added to the probability of `$KEEP`. The default is 0, except for
    Grammarly's models: 0.1 for BERT, and otherwise 0.2."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The minimum error probability, which becomes the checkpoint's threshold. The default is 0,
    except for Grammarly's models: 0.41 for BERT, and otherwise 0.5."""
    rounds: int = Field(5, ge=1)
    """The most rounds of correction."""
    leading_space: bool = True
    """Whether RoBERTa saw each word with the space before it. Set it to false for a model of
    GECToR's first release, which split each word alone."""


@dataclass(frozen=True)
class Source:
    weights: dict[str, Tensor]
    backbone: Any
    """The encoder's configuration."""
    tokenizer: Tokenizer
    config: GectorConfig
    """This has the implementation's default keep bias."""
    threshold: float = 0


def renamed_weights(state: object, prefixes: Mapping[str, str], name: object) -> dict[str, Tensor]:
    """Give a state dict the names of gecp's network."""
    weights = {}
    for key, tensor in state.items() if isinstance(state, dict) else ():
        old = next(filter(str(key).startswith, prefixes), "")
        key = prefixes.get(old, "") + str(key).removeprefix(old)
        if isinstance(tensor, Tensor) and not key.startswith(_UNUSED):
            weights[key] = tensor.float()
    if not {"label_head.weight", "detect_head.weight"} <= weights.keys():
        raise GecpError(f"{name} lacks GECToR's two heads. Give a model that its train.py wrote.")
    return weights


def read_lines(path: Path) -> list[tuple[int, str]]:
    return [(number, line.strip()) for number, line in TextFile.open(path).lines() if line.strip()]


def read_verbs(path: Path) -> dict[str, str]:
    verbs: dict[str, str] = {}
    for number, line in read_lines(path):
        words, _, tags = line.rpartition(":")
        old, _, new = words.partition("_")
        if not (old and new.split() == [new] and "_" in tags):
            raise GecpError(
                f"{path}, line {number}: expected the form go_goes:VB_VBZ. Correct that line."
            )
        verbs.setdefault(f"{old} {tags}", new)
    return verbs
