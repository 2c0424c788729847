"""Batches of sentences of similar length, so that little is padding."""

from collections.abc import Iterable, Sequence
from random import Random

import torch
from torch import Tensor


def by_length(
    lengths: Sequence[int], tokens: int, order: Iterable[int] | None = None
) -> list[list[int]]:
    """Indices in batches of at most `tokens`, padding included. A longer item stands alone."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)) if order is None else order, key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > tokens:
            batches.append([])
        batches[-1].append(index)
    return batches


def for_inference(lengths: Sequence[int], size: int | None, tokens: int) -> list[list[int]]:
    """Indices in batches of `size` items or, without a size, of at most `tokens`."""
    if size is None:
        return by_length(lengths, tokens)
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[first : first + size] for first in range(0, len(order), size)]


def shuffled(lengths: Sequence[int], tokens: int, seed: int) -> list[list[int]]:
    """One epoch. Every seed gives the same number of batches."""
    rng = Random(seed)
    batches = by_length(lengths, tokens, rng.sample(range(len(lengths)), len(lengths)))
    rng.shuffle(batches)
    return batches


def padded(rows: Sequence[Sequence[int]], fill: int, device: torch.device) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows], device=device)


def length_mask(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Where `padded` has no padding."""
    lengths = [len(row) for row in rows]
    return torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]
