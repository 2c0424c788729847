"""Presents a chat model as an encoder-decoder, so that it shares the search and the loss of those.

Reading the prompt with a sentence takes the place of encoding, and the answer is the output.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer, processors
from torch import Tensor
from torch.nn import functional
from transformers import DynamicCache

from gecp import GecpError
from gecp.plugin import Toolkit
from gecp_engine.decoding import Source
from gecp_llm.config import LlmConfig
from gecp_llm.local import ChatBackbone
from gecp_torch import length_mask, pad_rows
from gecp_torch.encoder_decoder import EncoderDecoder, Network, State

MAX_TOKENS = 128  # A sentence with more subwords is read in chunks.
_SPARE_POSITIONS = 16  # A pass may read this far beyond the end of a row.
_MIN_POSITIONS = 24
_PLACEHOLDER = "\ue000"


@dataclass
class _State:
    mask: Tensor
    cache: Any

    def select(self, rows: Tensor, same_sources: bool) -> None:
        self.cache.reorder_cache(rows)
        self.mask = self.mask[rows]

    def forget(self, count: int) -> None:
        self.cache.crop(-count)
        self.mask = self.mask[:, :-count]


class ChatNetwork(Network):
    """`before` and `after` are the subwords of the prompt on either side of the sentence."""

    def __init__(self, model: Any, before: list[int], after: list[int], positions: int) -> None:
        super().__init__()
        self.model, self._before, self._after, self._positions = model, before, after, positions

    def config(self) -> dict[str, Any]:
        first = self._after[-1]
        return {"decoder_start_token_id": first, "max_position_embeddings": self._positions}

    def start(self, sources: Sequence[Source]) -> State:
        """Read the common part of the prompt only once, and pad between it and each sentence."""
        device = self.device
        state = _State(torch.ones(1, 0, dtype=torch.bool, device=device), DynamicCache())
        if self._before:
            self._read(state, torch.tensor([self._before], device=device), wanted=1)
        state.select(torch.zeros(len(sources), dtype=torch.long, device=device), False)
        rows = [[*source.ids[:-1], *self._after[:-1]][::-1] for source in sources]
        self._read(state, pad_rows(rows, 0, device).flip(1), length_mask(rows, device).flip(1), 1)
        return state

    def step(self, state: State, tokens: Tensor, subset: Tensor | None = None) -> Tensor:
        assert isinstance(state, _State)
        logits = self._read(state, tokens)
        chosen = logits if subset is None else logits[..., subset]
        return chosen.log_softmax(-1, dtype=torch.float32)

    def prepare(self, options: Any) -> bool:
        return False

    def _read(
        self, state: _State, ids: Tensor, mask: Tensor | None = None, wanted: int = 0
    ) -> Tensor:
        """Add `ids` to the state, and return the logits of the last `wanted` of them, or of all."""
        new = torch.ones_like(ids, dtype=torch.bool) if mask is None else mask
        state.mask = torch.cat([state.mask, new], 1)
        logits: Tensor = self.model(
            input_ids=ids,
            attention_mask=state.mask.long(),
            position_ids=functional.relu(state.mask.cumsum(1)[:, -ids.shape[1] :] - 1),
            cache=state.cache,
            use_cache=True,
            logits_to_keep=wanted,
        ).logits
        return logits


def as_encoder_decoder(backbone: ChatBackbone, config: LlmConfig, kit: Toolkit) -> EncoderDecoder:
    """The sentence is split into subwords apart from the prompt, so an answer can copy them."""
    name, tokenizer, end = backbone.name, backbone.tokenizer, backbone.end_ids[-1]
    texts = backbone.render(config.chat(_PLACEHOLDER)).rpartition(_PLACEHOLDER)[::2]
    before, after = (tokenizer.encode(text, add_special_tokens=False) for text in texts)
    # The sentence gets two fifths of the free positions, and the answer gets the rest.
    positions = (backbone.positions - len(before) - len(after) - _SPARE_POSITIONS) * 3 // 5
    if positions < _MIN_POSITIONS:
        raise GecpError(
            f"The prompt leaves too few of the {backbone.positions} subwords that {name} reads. "
            "Shorten llm.prompt, or lower llm.shots."
        )
    subwords = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    subwords.post_processor = processors.TemplateProcessing("$A end", special_tokens=[("end", end)])
    unknown = end if tokenizer.unk_token_id is None else tokenizer.unk_token_id
    network = ChatNetwork(backbone.model, before, after or [end], positions)
    fields = {"backbone": name, "unknown": unknown, "spacing": "prose", "max_tokens": MAX_TOKENS}
    return EncoderDecoder.imported(network, subwords, kit, **fields)
