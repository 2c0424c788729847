"""The settings of an encoder-decoder in training."""

from typing import Literal

from pydantic import Field

from gecp.correction.nbest import MAX_BEAM
from gecp_torch.options import LoopOptions


class EncoderDecoderOptions(LoopOptions):
    """The settings of an encoder-decoder, in addition to those of the training loop."""

    learning_rate: float = Field(1e-4, gt=0)
    """The peak learning rate of the backbone's parameters."""
    head_rate: float = Field(5, gt=0)
    """The factor on the learning rate for parameters that do not come from a backbone."""
    post_rate: float = Field(1, gt=0)
    """The factor on the learning rate in post-training. It is 1 because the CSA authors' seq2seq
    scripts keep the rate, with a fresh optimizer."""
    post_average: float = Field(0.5, ge=0, lt=1)
    """Where a method averages a stage's weights with those that it started from, as CSA does, the
    latter get this share. Averaging makes up for post-training at the full rate."""
    network: Literal["pretrained", "transformer", "bert-fuse"] = "pretrained"
    """`pretrained` takes an encoder-decoder as it is, or gives an encoder a shallow decoder.
    `transformer` starts from random weights, and `bert-fuse` also attends to a frozen BERT."""
    size: Literal["tiny", "small", "base", "big"] = "small"
    """The size of a `transformer` or `bert-fuse` network."""
    subwords: int = Field(8000, ge=300)
    """The size of the vocabulary that a `transformer` learns."""
    decoder_layers: int = Field(2, ge=1)
    """The number of layers in the decoder that a pretrained encoder is given."""
    copying: bool | None = None
    """Whether a new decoder can point at the source. By default, only the decoder that a
    pretrained encoder is given can."""
    train_embeddings: bool = False
    """Whether a backbone's embeddings are trained."""
    sampled_subwords: int = Field(3000, ge=0)
    """With frozen embeddings, the softmax in the loss covers only the batch's subwords and this
    many common ones. 0 covers the whole vocabulary."""
    label_smoothing: float = Field(0, ge=0, lt=1)
    """The label smoothing of the loss."""
    max_tokens: int = Field(128, ge=24)
    """A sentence with more subwords than this is read in chunks. The limit is at most two thirds
    of the backbone's."""
    beam: int = Field(1, ge=1, le=MAX_BEAM)
    """The size of the beam on dev data and in CSA's cycles, which is also the checkpoint's
    default."""
