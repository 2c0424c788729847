"""The settings of the training loop. Loading a checkpoint imports them, so they need no torch."""

from typing import Literal

from pydantic import Field

from gecp.plugin import Options

Precision = Literal["auto", "bf16", "float32"]


class LoopOptions(Options):
    epochs: int | None = Field(None, ge=1)
    """Passes over a stage's data. Default: 3, or up to 10 under a budget."""
    learning_rate: float = Field(1.5e-4, gt=0)
    head_rate: float = Field(10, gt=0)
    """The factor on the learning rate for the parameters that no backbone has."""
    warmup_steps: int = Field(30, ge=0)
    schedule: Literal["trapezoid", "inverse_sqrt"] = "trapezoid"
    early_decay: bool = True
    """Whether the rate also falls in `pretrain` and `train` where another stage follows."""
    trained_layers: int = Field(6, ge=0)
    """How many of a pretrained encoder's top layers learn. The rest are frozen."""
    dropout: float = Field(0, ge=0, lt=1)
    clean_share: float = Field(0.2, ge=0, le=1)
    """The largest share of error-free sentences in training. 1 keeps them all."""
    batch_tokens: int = Field(450, ge=1)
    """Subwords in a batch, padding included."""
    weight_decay: float = Field(0.01, ge=0)
    post_epochs: int = Field(1, ge=1)
    """Passes in a stage that refines a trained model: tuning, and CSA's cycles."""
    post_rate: float = Field(0.1, gt=0)
    """In such a stage, the factor on the learning rate and the warm-up."""
    perturbation: float = Field(0, ge=0)
    """The norm by which the embeddings are moved along their gradient, for a second loss."""
    perturbed_share: float = Field(0.5, gt=0, le=1)
    precision: Precision = "auto"
    """auto takes bf16 where it is measured to be faster."""
    snapshot_seconds: float = Field(90, ge=0)
    """The most work that an interruption loses."""
