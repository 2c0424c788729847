"""Shuffles training batches, and pads rows into tensors."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from gecp_engine.batching import batches_by_length
from gecp_torch.devices import is_asynchronous

BUCKET = 8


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
    return to_device(torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows]), device)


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
    return to_device(torch.arange(max(lengths)) < torch.tensor(lengths)[:, None], device)


def to_device(values: Tensor | Sequence[float], device: torch.device) -> Tensor:
    """Send values to a device without waiting for the work that is queued there.

    Args:
        values: A tensor on the CPU, or a list of numbers.
        device: The device of the result.

    Returns:
        The values as a tensor.

    Example:
        >>> to_device([3, 1], torch.device("cpu")).tolist()
        [3, 1]
    """
    tensor = torch.as_tensor(values)
    return (
        tensor.pin_memory().to(device, non_blocking=True)
        if device.type == "cuda"
        else tensor.to(device)
    )


def bucketed(
    rows: Sequence[Sequence[int]], config: Any, device: torch.device
) -> tuple[Tensor, Tensor]:
    """Return the padded ids and the mask for a model of transformers. On a GPU, widths are rounded
    up, so that few shapes recur and its kernels and memory blocks can be reused."""
    fill, longest = config.pad_token_id or 0, max(map(len, rows))
    rounded = math.ceil(longest / BUCKET) * BUCKET if is_asynchronous() else longest
    room = getattr(config, "max_position_embeddings", 0)
    extra = (0, rounded - longest if room <= 0 or rounded <= room - 2 else 0)
    ids, mask = pad_rows(rows, fill, device), length_mask(rows, device)
    return functional.pad(ids, extra, value=fill), functional.pad(mask, extra)
