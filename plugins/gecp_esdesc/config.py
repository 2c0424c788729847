"""The settings of ESD+ESC, and the files of a detector that can be read without torch."""

from pathlib import Path
from types import MappingProxyType
from typing import Literal

from pydantic import BaseModel, Field

from gecp_engine import Subwords, read_tokenizer
from gecp_torch.encoder_decoder import EncoderDecoderOptions

CONFIG_FILE = "detector.json"


class DetectorConfig(BaseModel):
    backbone: str
    unknown: int | None


def read_detector_files(folder: Path) -> tuple[DetectorConfig, Subwords]:
    config = DetectorConfig.model_validate_json((folder / CONFIG_FILE).read_bytes())
    return config, Subwords(read_tokenizer(folder), config.unknown)


class EsdEscOptions(EncoderDecoderOptions):
    earlier = MappingProxyType({"context": False})

    variant: Literal["spans", "gate"] | None = None
    """`spans`, the default, corrects only the detected spans. `gate` rewrites the whole of each
    sentence that has one."""
    context: bool = True
    """Whether a new corrector's decoder also reads the words between the spans. Otherwise it sees
    only the spans, as in the paper. With `--from`, the checkpoint decides."""
    detector: str | None = None
    """The detector's backbone. The default is `--backbone` if that is an encoder, and otherwise
    the language's encoder."""
    detector_layers: int = Field(6, ge=0)
    """The number of the detector's top layers that are trained."""
    detector_rate: float = Field(1.5, gt=0)
    """The factor on the learning rate for the detector."""
    sampled_share: float = Field(0.1, ge=0, le=1)
    """The share of training sentences that also get random spans."""
