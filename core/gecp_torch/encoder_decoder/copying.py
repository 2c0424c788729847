"""Lets a new decoder copy its source from the first step, so that it has only edits to learn.

A running edit distance between the output and the draft says which subword comes next if nothing
needs correcting: the cursor. The decoder reads the encoder's state there. A gate then divides the
probability between pointing at the draft and writing another subword.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from gecp_engine.decoding.cursor import KEY_WIDTH, NEVER, REACH


class EncodedDraft(NamedTuple):
    """The subwords that the decoder copies if nothing needs correcting."""

    ids: Tensor
    mask: Tensor
    states: Tensor
    """The encoder's state at each of them."""


class Copier(nn.Module):
    """The pointer and the gate. In its methods, `costs` comes from `Cursors.advance`."""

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
        # Checkpoints store the weight of the masked-LM margin under the name `doubt`.
        self.doubt = nn.Parameter(torch.tensor(0.2))
        for head in (self.strayed, self.query, self.offsets, self.gate):
            nn.init.normal_(head.weight, std=0.01)
        nn.init.constant_(self.gate.bias, -2.5)
        nn.init.zeros_(self.offsets.bias)
        self.offsets.bias.data[REACH] = 2.0

    def learn_spellings(self, spellings: Sequence[str]) -> None:
        """Note which subwords are typed alike, such as homophones. They are the likeliest
        replacements."""
        first: dict[str, int] = {}
        numbers = [first.setdefault(text, n) if text else n for n, text in enumerate(spellings)]
        self.spellings[: len(numbers)] = torch.tensor(numbers)

    def hint(self, draft: EncodedDraft, costs: Tensor, tokens: Tensor) -> Tensor:
        """Return the encoder's state at the cursor, plus the state before it if the last subword
        was no copy."""
        cursor = costs.argmin(-1)
        before = (cursor - 1).clamp(min=0)
        strayed = (cursor > 0) & (draft.ids.gather(1, before) != tokens)
        here, there = (draft.states.take_along_dim(at[..., None], 1) for at in (cursor, before))
        hint: Tensor = here + strayed[..., None] * self.strayed(there)
        return hint

    def forward(
        self,
        states: Tensor,
        logits: Tensor,
        subset: Tensor | None,
        draft: EncodedDraft,
        costs: Tensor,
    ) -> Tensor:
        """Mix copying with writing, and return log-probabilities. `logits` are those of writing
        each subword, or each subword of `subset`."""
        columns = draft.ids if subset is None else torch.searchsorted(subset, draft.ids)
        spellings = self.spellings if subset is None else self.spellings[subset]
        least, cursor = costs.min(-1, keepdim=True)
        distance = torch.arange(costs.shape[-1], device=costs.device) - cursor
        pointer = self.query(states) @ self.key(draft.states).transpose(1, 2) * KEY_WIDTH**-0.5
        pointer = pointer + self.offsets(states).gather(-1, distance.clamp(-REACH, REACH) + REACH)
        pointer = pointer.float() - self.slope * (costs - least).clamp(max=3)
        pointer = pointer.masked_fill(~draft.mask[:, None], -NEVER)

        # The gate also gets the masked-LM margin between the candidates and the current subword.
        current = columns.gather(1, cursor[..., 0])[..., None]
        boosted = logits + self.alike * (spellings == spellings[current])
        candidates = boosted.scatter(-1, current, -NEVER)
        margin = candidates.logsumexp(-1, keepdim=True) - logits.gather(-1, current)
        writes = (self.gate(states).float() + self.doubt * margin).sigmoid()
        mixed: Tensor = (writes * candidates.softmax(-1)).scatter_add(
            -1, columns[:, None].expand_as(pointer), (1 - writes) * pointer.softmax(-1)
        )
        return (mixed + 1e-12).log()
