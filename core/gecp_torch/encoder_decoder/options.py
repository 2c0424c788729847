"""The settings of an encoder-decoder in training."""

from typing import Literal

from pydantic import Field

from gecp.correction.nbest import MAX_BEAM
from gecp_torch.options import LoopOptions


class EncoderDecoderOptions(LoopOptions):
    learning_rate: float = Field(1e-4, gt=0)
    head_rate: float = Field(5, gt=0)
    post_rate: float = Field(1, gt=0)
    """The CSA authors' seq2seq scripts keep the rate, with a fresh optimizer."""
    network: Literal["pretrained", "transformer", "bert-fuse"] = "pretrained"
    """pretrained takes an encoder-decoder as it is, and gives an encoder a shallow decoder."""
    size: Literal["tiny", "small", "base", "big"] = "small"
    """Of a transformer or of bert-fuse."""
    subwords: int = Field(8000, ge=300)
    """The size of a transformer's own vocabulary."""
    decoder_layers: int = Field(2, ge=1)
    """Of the decoder that a pretrained encoder is given."""
    copying: bool | None = None
    """Whether a new decoder can point at the source. By default, only an encoder's can."""
    train_embeddings: bool = False
    """Whether a backbone's embeddings learn."""
    sampled_subwords: int = Field(3000, ge=0)
    """With frozen embeddings, the loss is over the batch's subwords and so many common ones."""
    label_smoothing: float = Field(0, ge=0, lt=1)
    max_tokens: int = Field(128, ge=24)
    """A sentence with more subwords is read in parts."""
    beam: int = Field(1, ge=1, le=MAX_BEAM)
    """The beam on dev data, and the checkpoint's default."""
