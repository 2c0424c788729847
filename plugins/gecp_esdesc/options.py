"""The settings of ESD+ESC."""

from typing import Literal

from pydantic import Field

from gecp_torch.encoder_decoder import EncoderDecoderOptions


class EsdEscOptions(EncoderDecoderOptions):
    variant: Literal["spans", "gate"] | None = None
    """spans, the default, corrects only the detected spans; gate rewrites their sentences."""
    detector: str | None = None
    """The detector's backbone. By default --backbone if it is an encoder, else the language's."""
    detector_layers: int = Field(6, ge=0)
    """How many of the detector's top layers learn."""
    detector_rate: float = Field(1.5, gt=0)
    """The factor on the learning rate for the detector."""
    sampled_share: float = Field(0.3, ge=0, le=1)
    """The share of sentences that get random spans beside the gold ones."""
