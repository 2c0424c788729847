"""The files that hold a network's weights."""

from pathlib import Path

WEIGHTS = "model.safetensors"
FROZEN_WEIGHTS = "frozen.safetensors"
"""The weights that training left alone. A network may also have them in `WEIGHTS`."""


def weight_files(folder: Path) -> list[Path]:
    frozen = folder / FROZEN_WEIGHTS
    return [folder / WEIGHTS, frozen] if frozen.is_file() else [folder / WEIGHTS]
