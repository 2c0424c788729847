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
    """Pad rows of ids on the right, to the length of the longest.

    Args:
        rows: The subword ids of each sentence.
        fill: The id of the padding.
        device: The device of the result.

    Returns:
        The ids by row and position.

    Example:
        >>> pad_rows([[5, 6], [7]], 0, torch.device("cpu")).tolist()
        [[5, 6], [7, 0]]
    """
    width = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows], device=device)


def length_mask(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Make the attention mask for the result of `pad_rows`.

    Args:
        rows: The subword ids of each sentence.
        device: The device of the result.

    Returns:
        A mask by row and position, which is false at padding.

    Example:
        >>> length_mask([[5, 6], [7]], torch.device("cpu")).tolist()
        [[True, True], [True, False]]
    """
    lengths = [len(row) for row in rows]
    return torch.arange(max(lengths), device=device) < torch.tensor(lengths, device=device)[:, None]
