"""Transformer layers, with the second attention of BERT-fuse (Zhu et al., 2020)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

Keys = tuple[Tensor, Tensor]
"""An attention's keys and values, stacked, and the mask of those that may be attended to."""


def sinusoids(start: int, length: int, width: int, device: torch.device) -> Tensor:
    rates = torch.exp(torch.arange(width // 2, device=device) * (-2 * math.log(10_000) / width))
    angles = torch.arange(start, start + length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, source_width: int) -> None:
        super().__init__()
        self._heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(source_width, 2 * width)
        self.out = nn.Linear(width, width)

    def keys(self, states: Tensor) -> Tensor:
        """By row, key or value, head and position."""
        stacked: Tensor = self.key_value(states).unflatten(-1, (2, self._heads, -1))
        return stacked.permute(0, 2, 3, 1, 4)

    def forward(self, states: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        query = self.query(states).unflatten(-1, (self._heads, -1)).transpose(1, 2)
        mixed = functional.scaled_dot_product_attention(query, keys[:, 0], keys[:, 1], mask)
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return result


class Layer(nn.Module):
    """A whole encoder layer. In a decoder, `attention` is the one over the source."""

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
        if self.fused is None or fused is None:
            update = self.attention(normed, *keys)
        else:
            # Drop-net: training uses one attention or the other, and inference their mean.
            share = torch.rand(()).round().item() if self.training else 0.5
            update = share * self.attention(normed, *keys) + (1 - share) * self.fused(
                normed, *fused
            )
        states = states + self.dropout(update)
        result: Tensor = states + self.dropout(self.feed(states))
        return result


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, fused_width: int | None) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.own = Attention(width, heads, width)
        self.rest = Layer(width, heads, inner, fused_width)

    def forward(
        self, states: Tensor, past: Tensor | None, keys: Keys, fused: Keys | None
    ) -> tuple[Tensor, Tensor]:
        """The new states, and the keys of the output so far: the next call's `past`."""
        normed = self.norm(states)
        own = self.own.keys(normed)
        own = own if past is None else torch.cat([past, own], 3)
        new, total = states.shape[1], own.shape[3]
        causal = torch.ones(new, total, dtype=torch.bool, device=states.device).tril(total - new)
        states = states + self.rest.dropout(self.own(normed, own, causal))
        return self.rest(states, keys, fused), own

    def silence(self) -> None:
        """Make the layer pass its input on unchanged, until it learns otherwise."""
        for last in (self.own.out, self.rest.attention.out, self.rest.feed[-1]):
            for parameter in last.parameters():
                nn.init.zeros_(parameter)
