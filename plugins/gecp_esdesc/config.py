"""The files of a detector that can be read without torch."""

from pathlib import Path

from pydantic import BaseModel

from gecp_engine import Subwords, read_tokenizer

CONFIG_FILE = "detector.json"


class DetectorConfig(BaseModel):
    backbone: str
    unknown: int | None


def read_detector_files(folder: Path) -> tuple[DetectorConfig, Subwords]:
    config = DetectorConfig.model_validate_json((folder / CONFIG_FILE).read_bytes())
    return config, Subwords(read_tokenizer(folder), config.unknown)
