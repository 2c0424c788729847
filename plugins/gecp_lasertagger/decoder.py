"""The autoregressive decoder: one Transformer layer over the tags so far.

As in the paper, it has no attention over the source, and reads the encoder's state at its own word.
"""

import torch
from torch import Tensor, nn

from gecp_lasertagger.tags import KINDS


class Decoder(nn.Module):
    def __init__(self, width: int, heads: int, phrase_width: int) -> None:
        super().__init__()
        self.kinds = nn.Parameter(torch.randn(len(KINDS), width) * 0.1)
        self.phrases = nn.Linear(phrase_width, width)
        self.layer = nn.TransformerEncoderLayer(
            width, heads, 2 * width, 0, "gelu", batch_first=True, norm_first=True
        )
        # The layer starts by passing its input on, so the pretrained heads after it work at once.
        for last in (self.layer.self_attn.out_proj, self.layer.linear2):
            for parameter in last.parameters():
                nn.init.zeros_(parameter)

    def forward(self, states: Tensor, kinds: Tensor, phrases: Tensor) -> Tensor:
        """Take each slot's state, and the kind and the phrase's embedding of the tag before it."""
        length = states.shape[1]
        later = torch.ones(length, length, dtype=torch.bool, device=states.device).triu(1)
        decoded: Tensor = self.layer(states + self.kinds[kinds] + self.phrases(phrases), later)
        return decoded
