"""What search and training need of an encoder-decoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from gecp_torch.generator.options import GeneratorOptions


class Source(NamedTuple):
    ids: tuple[int, ...]
    draft: tuple[int, ...]
    """The positions whose subwords are the output if nothing needs correcting."""

    @property
    def unchanged(self) -> list[int]:
        return [self.ids[position] for position in self.draft]


class State(Protocol):
    """A batch in the middle of decoding, with one row for each hypothesis."""

    def select(self, rows: Tensor, same_sources: bool) -> None:
        """Keep these rows. With `same_sources`, each has the source of the row it replaces."""


class Network(nn.Module):
    positions: int
    """The longest input or output."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def first_tokens(self, opening: Sequence[int]) -> list[int]:
        """What the decoder reads before it writes. `opening` is what a source starts with."""
        raise NotImplementedError

    def start(self, sources: Sequence[Source]) -> State:
        raise NotImplementedError

    def step(self, state: State, tokens: Tensor, subset: Tensor | None = None) -> Tensor:
        """Read `tokens`, and give the log-probabilities of what follows each.

        `subset` limits the choice to some subwords. It is sorted, and holds those of the sources.
        """
        raise NotImplementedError

    def prepare(self, options: GeneratorOptions) -> bool:
        """Choose what learns. Return whether the output embeddings do."""
        raise NotImplementedError

    def is_new(self, parameter: str) -> bool:
        """Whether a parameter, by its name, starts from nothing rather than from a backbone."""
        return False

    def write(self, folder: Path) -> None:
        raise NotImplementedError
