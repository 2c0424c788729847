"""`gecp.load`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gecp.checkpoints.lookup import find_checkpoint
from gecp.correction.corrector import Corrector


def load(
    ref: str | Path = "best",
    lang: str | None = None,
    *,
    engine: str = "auto",
    tokenizer: str | None = None,
    aligner: str | None = None,
    decoding: Mapping[str, Any] | None = None,
    critic: str | None = None,
) -> Corrector:
    """Load `best`, an id, an alias or a folder. `decoding` is settings such as the beam."""
    return Corrector.open(find_checkpoint(ref, lang), engine, tokenizer, aligner, decoding, critic)
