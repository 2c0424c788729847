"""The settings of the training loop. Loading a checkpoint imports them, so they need no torch."""

from types import MappingProxyType
from typing import Literal

from pydantic import Field

from gecp.plugin import Options

Precision = Literal["auto", "bf16", "float32", "int8"]


class LoopOptions(Options):
    """The settings of the training loop. A neural model's options inherit them.

    Example:
        ```python
        class TaggerOptions(LoopOptions):
            rounds: int = 4
        ```
    """

    earlier = MappingProxyType({"shard_pairs": 0})

    epochs: int | None = Field(None, ge=1)
    """The number of passes over a stage's data. The default is 3, or up to 10 under a budget."""
    learning_rate: float = Field(1.5e-4, gt=0)
    """AdamW's peak learning rate for the backbone's parameters."""
    head_rate: float = Field(10, gt=0)
    """The factor on the learning rate for parameters that do not come from a backbone."""
    warmup_steps: int = Field(30, ge=0)
    """The number of steps over which the learning rate rises to its peak."""
    schedule: Literal["trapezoid", "inverse_sqrt"] = "trapezoid"
    """`trapezoid` holds the rate for half of a stage and then lowers it to zero. `inverse_sqrt`
    is the CSA paper's schedule."""
    early_decay: bool = True
    """Whether the rate also falls in the `pretrain` and `train` stages when another stage
    follows."""
    trained_layers: int = Field(6, ge=0)
    """The number of a pretrained encoder's top layers that are trained. The rest are frozen."""
    dropout: float = Field(0, ge=0, lt=1)
    """The dropout probability."""
    clean_share: float = Field(0.2, ge=0, le=1)
    """The largest share of error-free sentences in the training data, except in post-training. 1
    keeps them all."""
    batch_tokens: int | None = Field(None, ge=1)
    """The number of subwords in a batch, padding included. The default is 450, and on a CUDA GPU as
    many as suit its memory and the size of the corpus."""
    accumulation: int = Field(1, ge=1)
    """Each rank adds up the gradients of this many batches for one step."""
    checkpointing: bool = False
    """Whether each layer runs again in the backward pass, which saves memory and costs time."""
    shard_pairs: int = Field(200_000, ge=0)
    """A larger corpus is streamed from disk, in random shards of about this many pairs. A new
    model's vocabulary then comes from the first shard. 0 holds any corpus in memory."""
    weight_decay: float = Field(0.01, ge=0)
    """AdamW's weight decay, which applies to matrices only."""
    post_epochs: int = Field(1, ge=1)
    """The number of passes in a post-training stage, which is `tune` or one of CSA's cycles."""
    post_rate: float = Field(0.1, gt=0)
    """The factor on the learning rate and on the warm-up in a post-training stage."""
    post_average: float = Field(0, ge=0, lt=1)
    """Where a method averages a stage's weights with those that it started from, as CSA does, the
    latter get this share."""
    perturbation: float = Field(0, ge=0)
    """The tau of the gradient defence: the norm by which the word embeddings are moved along
    their gradient, for a second loss. 0 turns the defence off."""
    perturbed_share: float = Field(0.5, gt=0, le=1)
    """The gamma of the gradient defence: the weight of the second loss. The plain loss gets the
    rest."""
    precision: Precision = "auto"
    """The precision of training. `int8` is for the frozen layers, and leaves the rest in float32.
    `auto` takes bf16 and int8, each if a trial matrix product is 1.3 times as fast in it."""
    snapshot_seconds: float = Field(90, ge=0)
    """The seconds between snapshots, which is the most work that an interruption loses. The
    time is stretched where snapshots would take over 5% of it, unless it is 0."""
