"""What search and training need of an encoder-decoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from gecp_engine.decoding.values import Source
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions


class State(Protocol):
    """A batch in the middle of decoding, with one row for each hypothesis."""

    def select(self, rows: Tensor, same_sources: bool) -> None:
        """Keep these rows. With `same_sources`, each has the source of the row it replaces."""

    def forget(self, count: int) -> None:
        """Take back the latest `count` tokens of every row."""


class Network(nn.Module):
    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def start(self, sources: Sequence[Source]) -> State:
        raise NotImplementedError

    def step(self, state: State, tokens: Tensor, subset: Tensor | None = None) -> Tensor:
        """Read `tokens`, and give the log-probabilities of what follows each.

        `subset` limits the choice to some subwords. It is sorted, and holds those of the sources.
        """
        raise NotImplementedError

    def config(self) -> dict[str, Any]:
        """The backbone's, as transformers writes it."""
        raise NotImplementedError

    def prepare(self, options: EncoderDecoderOptions) -> bool:
        """Choose what learns. Return whether the output embeddings do."""
        raise NotImplementedError

    def is_new(self, parameter: str) -> bool:
        """Whether a parameter, by its name, starts from nothing rather than from a backbone."""
        return False

    def write(self, folder: Path) -> None:
        raise NotImplementedError
