"""What search and training need of an encoder-decoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from gecp.system.errors import GecpError
from gecp_engine.decoding.values import Source
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions


class State(Protocol):
    """A batch during decoding, with one row for each hypothesis."""

    def select(self, rows: Tensor, same_sources: bool) -> None:
        """Keep these rows. With `same_sources`, each has the same source as the row that it
        replaces."""

    def forget(self, count: int) -> None:
        """Take back the latest `count` tokens of every row."""


class Network(nn.Module):
    """The base of the encoder-decoders in torch."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def start(self, sources: Sequence[Source]) -> State:
        """Encode the sources, and return the state from which decoding starts."""
        raise NotImplementedError

    def step(self, state: State, tokens: Tensor, subset: Tensor | None = None) -> Tensor:
        """Read `tokens`, and return the log-probabilities of what follows each.

        `subset` limits the choice to some subwords. It is sorted, and holds the subwords of the
        sources.
        """
        raise NotImplementedError

    def attention(self, source: Source, tokens: Tensor) -> Tensor:
        """Read one row of `tokens`, and return the attention over the source at each, as the mean
        of all layers and heads."""
        raise GecpError("This kind of network does not show its attention. Use another checkpoint.")

    def config(self) -> dict[str, Any]:
        """Return the backbone's `config.json`, or `{}` if there is no backbone."""
        raise NotImplementedError

    def prepare(self, options: EncoderDecoderOptions) -> bool:
        """Freeze what is not trained, and return whether the output embeddings are trained."""
        raise NotImplementedError

    def is_new(self, parameter: str) -> bool:
        """Return whether the named parameter starts from random values rather than from a
        backbone."""
        return False

    def write(self, folder: Path) -> None:
        """Write the weights and any `config.json` into a folder."""
        raise NotImplementedError
