"""Encodes a sentence together with a mask for replacing each word and one for appending to it.

The words attend only to each other. A replace mask has its word's position, and attends to itself
and to all other words. An append mask lies halfway to the next word, and attends to itself and to
all words. One pass of the encoder so fills every mask as if it were the only one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from gecp_engine import Subwords
from gecp_torch import length_mask, pad_rows, to_device


class Streams(NamedTuple):
    """Each field has a row for each slot."""

    embedding: Tensor
    """The embedding of the word's first subword."""
    word: Tensor
    replace: Tensor
    append: Tensor


def has_positions(encoder: Any) -> bool:
    """Tell whether an encoder has a table of absolute positions, which the masks need."""
    return getattr(getattr(encoder, "embeddings", None), "position_embeddings", None) is not None


def encode_streams(
    encoder: Any, subwords: Subwords, mask: int, sentences: Sequence[Sequence[str]]
) -> Streams:
    ids, starts = subwords.encode_batch(sentences, with_start=True)
    ends = (
        [*own[1:], len(row) - len(subwords.closing)] for row, own in zip(ids, starts, strict=True)
    )
    device = encoder.device
    first, last = pad_rows(starts, 0, device), pad_rows([*ends], 1, device) - 1
    tokens = pad_rows(ids, encoder.config.pad_token_id or 0, device)
    (rows, length), slots = tokens.shape, first.shape[1]

    offset = getattr(encoder.embeddings, "padding_idx", -1) + 1  # RoBERTa counts from 2.
    places, table = torch.arange(length, device=device), encoder.embeddings.position_embeddings
    words = encoder.get_input_embeddings()(tokens)
    masks = encoder.get_input_embeddings()(torch.full_like(first, mask))
    halfway = (table(last + offset + 1) - table(last + offset)) / 2
    positions = torch.cat([places.expand(rows, -1), first, last], 1) + offset

    own = (first[..., None] <= places) & (places <= last[..., None])
    seen = length_mask(ids, device)[:, None].repeat(1, length + 2 * slots, 1)
    seen[:, length : length + slots] &= ~own
    itself = torch.eye(length + 2 * slots, dtype=torch.bool, device=device)[:, length:]
    seen = torch.cat([seen, itself.expand(rows, -1, -1)], 2)
    states = encoder(
        inputs_embeds=torch.cat([words, masks, masks + halfway], 1),
        position_ids=positions,
        token_type_ids=torch.zeros_like(positions),
        attention_mask=torch.where(seen, 0.0, -1e4)[:, None],
    ).last_hidden_state

    row = to_device([n for n, own in enumerate(starts) for _ in own], device)
    slot = to_device([n for own in starts for n in range(len(own))], device)
    start, replace = first[row, slot], length + slot
    return Streams(
        words[row, start], *(states[row, at] for at in (start, replace, replace + slots))
    )
