"""Transformer layers, with the second attention of BERT-fuse (Zhu et al., 2020).

The functions and `KeyCache` also serve `FairseqTransformer`, whose weights have other names.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

Keys = tuple[Tensor, Tensor]
"""An attention's keys and values, stacked, and the mask of those that may be attended to."""


def sinusoids(start: int, length: int, width: int, device: torch.device) -> Tensor:
    rates = torch.exp(torch.arange(width // 2, device=device) * (-2 * math.log(10_000) / width))
    angles = torch.arange(start, start + length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


def attend(query: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
    """Apply multi-head attention. `keys` comes from `split_keys`."""
    query = query.unflatten(-1, (keys.shape[2], -1)).transpose(1, 2)
    mixed = functional.scaled_dot_product_attention(query, keys[:, 0], keys[:, 1], mask)
    return mixed.transpose(1, 2).flatten(2)


def split_keys(keys_and_values: Tensor, heads: int) -> Tensor:
    """Index keys and values, which lie side by side, by row, key or value, head and position."""
    stacked: Tensor = keys_and_values.unflatten(-1, (2, heads, -1))
    return stacked.permute(0, 2, 3, 1, 4)


def extend_past(past: Tensor | None, keys: Tensor) -> Keys:
    """Add a decoder's new keys to its cache, and return them all with their causal mask."""
    joined = keys if past is None else torch.cat([past, keys], 3)
    new, total = keys.shape[3], joined.shape[3]
    return joined, torch.ones(new, total, dtype=torch.bool, device=keys.device).tril(total - new)


@dataclass
class KeyCache:
    """The decoding state of a Transformer."""

    mask: Tensor
    """The mask of the source."""
    source: list[Tensor]
    """The keys of the source, for each attention over it."""
    past: list[Tensor | None]
    """The keys of the output so far, for each decoder layer."""

    @property
    def length(self) -> int:
        """The number of tokens that the decoder has read."""
        return 0 if self.past[0] is None else self.past[0].shape[3]

    def select(self, rows: Tensor, same_sources: bool) -> None:
        self.past = [keys[rows] for keys in self.past if keys is not None]
        if not same_sources:
            self.mask, self.source = self.mask[rows], [keys[rows] for keys in self.source]

    def forget(self, count: int) -> None:
        self.past = [keys[..., :-count, :] for keys in self.past if keys is not None]


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, source_width: int) -> None:
        super().__init__()
        self._heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(source_width, 2 * width)
        self.out = nn.Linear(width, width)

    def keys(self, states: Tensor) -> Tensor:
        return split_keys(self.key_value(states), self._heads)

    def weights(self, states: Tensor, keys: Tensor) -> Tensor:
        """Return the attention by row, head, query and key, for rows without padding."""
        query: Tensor = self.query(states).unflatten(-1, (self._heads, -1)).transpose(1, 2)
        return (query @ keys[:, 0].transpose(2, 3) / math.sqrt(query.shape[-1])).softmax(-1)

    def forward(self, states: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        result: Tensor = self.out(attend(self.query(states), keys, mask))
        return result


class Layer(nn.Module):
    """An encoder layer. In a decoder, it is the attention over the source and the feed-forward
    part."""

    def __init__(self, width: int, heads: int, inner: int, fused_width: int | None) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = Attention(width, heads, width)
        self.fused = Attention(width, heads, fused_width) if fused_width else None
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, inner), nn.GELU(), nn.Linear(inner, width)
        )
        self.dropout = nn.Dropout(0)

    def forward(self, states: Tensor, keys: Keys, fused: Keys | None) -> Tensor:
        normed = self.norm(states)
        update = self.attention(normed, *keys)
        if self.fused is not None and fused is not None:
            # Drop-net: training uses one attention or the other, and inference their mean.
            share = torch.rand(()).round().item() if self.training else 0.5
            update = share * update + (1 - share) * self.fused(normed, *fused)
        states = states + self.dropout(update)
        result: Tensor = states + self.dropout(self.feed(states))
        return result


class DecoderLayer(nn.Module):
    """Self-attention, which checkpoints store as `own`, and then a `Layer`, stored as `rest`."""

    def __init__(self, width: int, heads: int, inner: int, fused_width: int | None) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.own = Attention(width, heads, width)
        self.rest = Layer(width, heads, inner, fused_width)

    def forward(
        self, states: Tensor, past: Tensor | None, keys: Keys, fused: Keys | None
    ) -> tuple[Tensor, Tensor]:
        """Return the new states, and the keys of the output so far, which are the next call's
        `past`."""
        normed = self.norm(states)
        past, causal = extend_past(past, self.own.keys(normed))
        states = states + self.rest.dropout(self.own(normed, past, causal))
        return self.rest(states, keys, fused), past

    def init_as_identity(self) -> None:
        """Make the layer pass its input on unchanged, until it learns otherwise."""
        for last in (self.own.out, self.rest.attention.out, self.rest.feed[-1]):
            for parameter in last.parameters():
                nn.init.zeros_(parameter)
