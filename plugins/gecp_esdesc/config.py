"""The settings of ESD+ESC, and the files of a detector that can be read without torch."""

from pathlib import Path
from types import MappingProxyType
from typing import Literal

from pydantic import BaseModel, Field
from tokenizers import Tokenizer

from gecp_engine import Subwords, read_tokenizer
from gecp_torch.encoder_decoder import EncoderDecoderOptions

CONFIG_FILE = "detector.json"
CUTOFF, SHARED_CUTOFF = 0.3, 0.1


class DetectorConfig(BaseModel):
    backbone: str
    unknown: int | None
    cutoff: float = CUTOFF
    """A corrector with context gets the words whose probability of an error reaches this."""
    suffix: tuple[int, ...] = ()
    """The detector reads these ids after the text, as a corrector with the same encoder does."""

    def subwords(self, tokenizer: Tokenizer) -> Subwords:
        subwords = Subwords(tokenizer, self.unknown)
        subwords.closing[:0] = self.suffix
        return subwords


def read_detector_files(folder: Path) -> tuple[DetectorConfig, Subwords]:
    config = DetectorConfig.model_validate_json((folder / CONFIG_FILE).read_bytes())
    return config, config.subwords(read_tokenizer(folder))


class EsdEscOptions(EncoderDecoderOptions):
    earlier = MappingProxyType({**EncoderDecoderOptions.earlier, "context": False, "shared": False})

    variant: Literal["spans", "gate"] | None = None
    """`spans`, the default, corrects only the detected spans. `gate` rewrites the whole of each
    sentence that has one."""
    context: bool = True
    """Whether a new corrector's decoder also reads the words between the spans. Otherwise it sees
    only the spans, as in the paper. With `--from`, the checkpoint decides."""
    shared: bool = True
    """Whether the two networks train one encoder together, if theirs start with equal weights.
    That needs a copying decoder with `context`, or the `gate` variant. In the paper, they share
    nothing."""
    detector: str | None = None
    """The detector's backbone. The default is `--backbone` if that is an encoder, and otherwise
    the language's encoder."""
    detector_layers: int = Field(6, ge=0)
    """The number of the detector's top layers that are trained."""
    detector_rate: float = Field(1.5, gt=0)
    """The factor on the learning rate for the detector."""
    sampled_share: float = Field(0.1, ge=0, le=1)
    """The share of training sentences that also get random spans."""
