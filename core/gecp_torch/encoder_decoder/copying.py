"""Lets a new decoder copy its source from the first step, so that it has only edits to learn.

A running edit distance between the output and the draft says which subword comes next if nothing
needs correcting: the cursor. The decoder reads the encoder's state there. A gate then divides the
probability between pointing at the draft and writing another subword.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from gecp_engine.decoding.cursor import DELETE, INSERT, KEY_WIDTH, NEVER, REACH, REPLACE


class Draft(NamedTuple):
    ids: Tensor
    mask: Tensor
    states: Tensor
    """The encoder's, at each of its subwords."""


def first_costs(draft: Draft) -> Tensor:
    """For each place in the draft, the cost of the edits that bring an empty output there."""
    places = torch.arange(draft.ids.shape[1], device=draft.ids.device)
    return (DELETE * places).expand_as(draft.ids).masked_fill(~draft.mask, NEVER)


def next_costs(costs: Tensor, draft: Draft, token: Tensor) -> Tensor:
    """The costs after one more subword of output."""
    along = costs[:, :-1] + REPLACE * (draft.ids[:, :-1] != token[:, None])
    stay = costs + INSERT
    costs = torch.cat([stay[:, :1], torch.minimum(stay[:, 1:], along)], 1)
    skips = DELETE * torch.arange(costs.shape[1], device=costs.device)
    return ((costs - skips).cummin(1).values + skips).masked_fill(~draft.mask, NEVER)


class Copier(nn.Module):
    """In its methods, `costs` has one row of costs for each subword that the decoder reads."""

    spellings: Tensor
    """For each subword, a number that those with the same spelling share."""

    def __init__(self, width: int, subwords: int) -> None:
        super().__init__()
        self.register_buffer("spellings", torch.arange(subwords))
        self.alike = nn.Parameter(torch.tensor(4.0))
        self.strayed = nn.Linear(width, width)
        self.query = nn.Linear(width, KEY_WIDTH)
        self.key = nn.Linear(width, KEY_WIDTH)
        self.offsets = nn.Linear(width, 2 * REACH + 1)
        self.gate = nn.Linear(width, 1)
        self.slope = nn.Parameter(torch.tensor(6.0))
        self.doubt = nn.Parameter(torch.tensor(0.2))
        for head in (self.strayed, self.query, self.offsets, self.gate):
            nn.init.normal_(head.weight, std=0.01)
        nn.init.constant_(self.gate.bias, -2.5)
        nn.init.zeros_(self.offsets.bias)
        self.offsets.bias.data[REACH] = 2.0

    def learn_spellings(self, spellings: Sequence[str]) -> None:
        """Subwords that are typed alike, such as homophones, are the likeliest replacements."""
        first: dict[str, int] = {}
        numbers = [first.setdefault(text, n) if text else n for n, text in enumerate(spellings)]
        self.spellings[: len(numbers)] = torch.tensor(numbers)

    def hint(self, draft: Draft, costs: Tensor, tokens: Tensor) -> Tensor:
        """The state at the cursor and, after a subword that is no copy, the one before it."""
        cursor = costs.argmin(-1)
        before = (cursor - 1).clamp(min=0)
        strayed = (cursor > 0) & (draft.ids.gather(1, before) != tokens)
        here, there = (draft.states.take_along_dim(at[..., None], 1) for at in (cursor, before))
        hint: Tensor = here + strayed[..., None] * self.strayed(there)
        return hint

    def forward(
        self, states: Tensor, logits: Tensor, subset: Tensor | None, draft: Draft, costs: Tensor
    ) -> Tensor:
        """Log-probabilities, from the `logits` of writing each subword, or each of `subset`."""
        columns = draft.ids if subset is None else torch.searchsorted(subset, draft.ids)
        spellings = self.spellings if subset is None else self.spellings[subset]
        least, cursor = costs.min(-1, keepdim=True)
        distance = torch.arange(costs.shape[-1], device=costs.device) - cursor
        pointer = self.query(states) @ self.key(draft.states).transpose(1, 2) * KEY_WIDTH**-0.5
        pointer = pointer + self.offsets(states).gather(-1, distance.clamp(-REACH, REACH) + REACH)
        pointer = pointer.float() - self.slope * (costs - least).clamp(max=3)
        pointer = pointer.masked_fill(~draft.mask[:, None], -NEVER)

        # A pretrained head prefers a rival to a subword that is out of place, which opens the gate.
        own = columns.gather(1, cursor[..., 0])[..., None]
        rivals = (logits + self.alike * (spellings == spellings[own])).scatter(-1, own, -NEVER)
        margin = rivals.logsumexp(-1, keepdim=True) - logits.gather(-1, own)
        writes = (self.gate(states).float() + self.doubt * margin).sigmoid()
        mixed: Tensor = (writes * rivals.softmax(-1)).scatter_add(
            -1, columns[:, None].expand_as(pointer), (1 - writes) * pointer.softmax(-1)
        )
        return (mixed + 1e-12).log()
