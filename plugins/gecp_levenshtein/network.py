"""The three policies of the Levenshtein Transformer, on one pretrained Transformer.

The backbone encodes the source, and also serves as the decoder, which reads a draft in both
directions. One layer of attention then reads the source. It starts out looking at each word's
anchor, so that it need not learn the alignment.
"""

from collections.abc import Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from gecp_engine import GAP, Subwords, Words, read_tokenizer
from gecp_levenshtein.actions import MAX_PLACEHOLDERS, Anchor, anchors
from gecp_torch import PhraseHead, WordEncoder, length_mask, pad_rows, to_device

MAX_SUBWORDS = 128


class LevenshteinConfig(BaseModel):
    unknown: int | None
    mask: int
    words: list[str]
    iterations: int = 3


class Source(NamedTuple):
    words: Words
    states: Tensor
    """The encoder's state for each slot."""


class _Reading(NamedTuple):
    """The decoder's output for each slot of a batch of drafts."""

    states: Tensor
    context: Tensor
    """What the attention has read in the source."""
    anchors: list[Anchor]


class Network(WordEncoder[LevenshteinConfig]):
    def __init__(self, config: LevenshteinConfig, subwords: Subwords, encoder: Any) -> None:
        super().__init__(config, subwords, encoder)
        self.capacity = self.limit
        """The most subwords in a draft, which may be half as long again as its source."""
        self.limit = min(2 * self.capacity // 3, MAX_SUBWORDS)
        width, heads = self.width, encoder.config.num_attention_heads
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.slopes = nn.Parameter(torch.full((heads,), 4.0))
        """How fast each head's attention falls with the distance from the anchor."""
        self.deletion = nn.Linear(2 * width, 1)
        self.placeholders = nn.Linear(3 * width, MAX_PLACEHOLDERS + 1)
        self.after_deletion = nn.Parameter(torch.tensor([-4.0, 1.5, 1.0, 0.5, 0.5]))
        self.fill = PhraseHead(encoder, [(word,) for word in config.words])
        self.blend = nn.Parameter(torch.full(self.fill.table.shape[1:], 0.5))
        """The share that a replaced word has in the query for its replacement."""
        query, _, value = self.attention.in_proj_weight.data.chunk(3)
        nn.init.zeros_(query)
        for identity in (value, self.attention.out_proj.weight):
            nn.init.eye_(identity)
        for head in (self.deletion, self.placeholders):
            nn.init.normal_(head.weight, std=0.005)
        # Most words need no edit.
        nn.init.constant_(self.deletion.bias, -2.5)
        self.placeholders.bias.data.copy_(torch.tensor([4.0, 0.0, -1.5, -2.5, -3.0]))

    def encode(self, sentences: Sequence[Words]) -> list[Source]:
        return [*map(Source, sentences, self._slot_states(sentences))]

    def deletion_logits(self, sources: Sequence[Source], drafts: Sequence[Words]) -> Tensor:
        """Return a logit for each word."""
        states, context, _ = self._read(sources, drafts, "place")
        logits: Tensor = self.deletion(torch.cat([states, context], 1))[:, 0].float()
        return _rows(logits, [bool(word) for draft in drafts for word in ("", *draft)])

    def placeholder_logits(
        self, sources: Sequence[Source], drafts: Sequence[Words]
    ) -> tuple[Tensor, list[bool]]:
        """Return each slot's logits for the number of placeholders after it, and whether words of
        the source are missing there."""
        states, context, slots = self._read(sources, drafts, "missing")
        lacks = [bool(anchor.missing) for anchor in slots]
        is_hole = to_device(lacks, states.device)[:, None]
        pieces = states.split([len(draft) + 1 for draft in drafts])
        following = torch.cat([functional.pad(own[1:], (0, 0, 0, 1)) for own in pieces])
        logits = self.placeholders(torch.cat([states, following, context * is_hole], 1)).float()
        return logits + is_hole * self.after_deletion, lacks

    def fill_logits(
        self, sources: Sequence[Source], drafts: Sequence[Words]
    ) -> tuple[Tensor, list[str]]:
        """Return each placeholder's logits, and the word that it replaces or an empty string."""
        states, context, slots = self._read(sources, drafts, "place")
        is_gap = [word == GAP for draft in drafts for word in ("", *draft)]
        owners = (("", *s.words) for s, d in zip(sources, drafts, strict=True) for _ in ("", *d))
        gaps = compress(zip(owners, slots, strict=True), is_gap)
        replaced = [words[anchor.replaced] for words, anchor in gaps]
        query, hint = (self.fill.query(_rows(rows, is_gap)) for rows in (states, context))
        share = self.blend * to_device([*map(bool, replaced)], query.device)[:, None]
        return self.fill.logits(query + share * (hint - query), replaced), replaced

    def _slot_states(self, sentences: Sequence[Words]) -> list[Tensor]:
        if not sentences:
            return []
        states = self.word_states(sentences, with_start=True)
        return [*states.split([len(words) + 1 for words in sentences])]

    def _read(self, sources: Sequence[Source], drafts: Sequence[Words], aim: str) -> _Reading:
        """Decode drafts. Each slot's attention centres on the field `aim` of its anchor. A draft
        that equals its source has been read already."""
        pairs = [*zip(sources, drafts, strict=True)]
        decoded = iter(self._slot_states([d for source, d in pairs if d != source.words]))
        states = [source.states if d == source.words else next(decoded) for source, d in pairs]
        slots, device = [anchors(source.words, d) for source, d in pairs], states[0].device
        memory = pad_sequence([source.states for source in sources], batch_first=True)
        centres = pad_rows([[getattr(anchor, aim) for anchor in own] for own in slots], 0, device)
        distances = (torch.arange(memory.shape[1], device=device) - centres[..., None]).abs()
        filled = length_mask([range(len(source.states)) for source in sources], device)
        bias = -self.slopes[:, None, None] * distances[:, None]
        bias = bias.masked_fill(~filled[:, None, None], -1e4).flatten(0, 1)
        query = pad_sequence(states, batch_first=True)
        read, _ = self.attention(query, memory, memory, attn_mask=bias, need_weights=False)
        context = torch.cat([row[: len(own)] for row, own in zip(read, slots, strict=True)])
        return _Reading(torch.cat(states), context, [*chain(*slots)])


def _rows(values: Tensor, chosen: Sequence[bool]) -> Tensor:
    numbers = torch.tensor([*compress(range(len(chosen)), chosen)], dtype=torch.long)
    return values[to_device(numbers, values.device)]


def read_network(folder: Path) -> Network:
    config = LevenshteinConfig.model_validate_json((folder / Network.config_file).read_bytes())
    subwords = Subwords(read_tokenizer(folder), config.unknown, config.mask)
    return Network.read(folder, config, subwords)
