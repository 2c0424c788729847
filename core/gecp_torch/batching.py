"""Shuffles training batches, and pads rows into tensors."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor

from gecp_engine.batching import batches_by_length


def shuffled_batches(lengths: Sequence[int], tokens: int, seed: int) -> list[list[int]]:
    """Return the batches of one epoch. Every seed gives the same number of batches."""
    rng = Random(seed)
    batches = batches_by_length(lengths, tokens, rng.sample(range(len(lengths)), len(lengths)))
    rng.shuffle(batches)
    return batches


def pad_rows(rows: Sequence[Sequence[int]], fill: int, device: torch.device) -> Tensor:
    """Return rows of ids as one tensor on `device`, padded on the right with `fill`."""
    width = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows], device=device)


def length_mask(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Return a mask that is true where `pad_rows` puts no padding."""
    lengths = [len(row) for row in rows]
    return torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]
