"""What an architecture gives the training loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from torch import Tensor, nn

from gecp.plugin import FitJob
from gecp_engine.chunking import Cost

Item = TypeVar("Item")


@dataclass(frozen=True)
class Task(Generic[Item]):
    """What an architecture gives the training loop."""

    network: nn.Module
    """The network. Its parameters that require a gradient are trained."""
    items: Sequence[Item]
    """The training items, of any type."""
    length: Callable[[Item], int]
    """Returns the length of an item in subwords, by which batches are formed."""
    loss: Callable[[list[Item]], Tensor]
    """Returns the loss of a batch."""
    save: Callable[[Path], None]
    """Writes the model's files into a folder."""
    cost: Cost
    """Returns the number of subwords in a word, by which the dev set is measured."""
    scoring_passes: float = 3
    """Scoring takes as long as this many forward passes over the dev set. A budget leaves time
    for that."""
    rate_factor: Callable[[str], float] | None = None
    """Returns the factor on the learning rate for a parameter's name. By default, it is 1 for
    the parameters of `network.encoder`, and `head_rate` for all others."""
    prepare: Callable[[FitJob], Sequence[Item]] | None = None
    """Returns the items of another job, as `items` holds those of the task's own. A corpus of more
    than `shard_pairs` needs it, because the task is then made from the first shard alone."""
    before_step: Callable[[float], None] = lambda epochs: None
    """Is told before each step how many epochs are done, for training that changes with time."""
