"""gecp's own encoder-decoder: from scratch, fused with BERT, or with BERT as its encoder."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from gecp_engine.decoding.cursor import Cursors
from gecp_engine.decoding.values import Source, TransformerConfig
from gecp_torch.backbone import (
    MaskedLanguageModel,
    encoder_states,
    freeze_lower_layers,
    set_dropout,
    write_encoder_config,
)
from gecp_torch.batching import length_mask, pad_rows
from gecp_torch.encoder_decoder.copying import Copier, EncodedDraft
from gecp_torch.encoder_decoder.layers import (
    Attention,
    DecoderLayer,
    KeyCache,
    Keys,
    Layer,
    sinusoids,
)
from gecp_torch.encoder_decoder.network import Network, State
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from gecp_torch.weights import save_tensors

SIZES = {  # base and big are those of Vaswani et al. (2017)
    "tiny": {"width": 32, "heads": 2, "inner": 64, "encoders": 1, "decoders": 1},
    "small": {"width": 256, "heads": 4, "inner": 1024, "encoders": 3, "decoders": 3},
    "base": {"width": 512, "heads": 8, "inner": 2048, "encoders": 6, "decoders": 6},
    "big": {"width": 1024, "heads": 16, "inner": 4096, "encoders": 6, "decoders": 6},
}


@dataclass
class _CopyingState(KeyCache):
    draft: EncodedDraft
    cursors: Cursors

    def select(self, rows: Tensor, same_sources: bool) -> None:
        super().select(rows, same_sources)
        self.cursors.select(rows.cpu().numpy())
        if not same_sources:
            self.draft = EncodedDraft(*(part[rows] for part in self.draft))

    def forget(self, count: int) -> None:
        super().forget(count)
        self.cursors.rewind(-1 - count)


class Transformer(Network):
    def __init__(self, shape: TransformerConfig, bert: Any = None) -> None:
        super().__init__()
        self.shape, self.bert, width = shape, bert, shape.width
        sizes = width, shape.heads, shape.inner
        fused = bert.config.hidden_size if shape.bert == "fused" else None
        self.decoders = nn.ModuleList(DecoderLayer(*sizes, fused) for _ in range(shape.decoders))
        self.copier = Copier(width, shape.subwords) if shape.copying else None
        self.dropout = nn.Dropout(0)
        self.bias = nn.Parameter(torch.zeros(shape.subwords))
        if shape.bert == "encoder":
            narrow = bert.get_input_embeddings().embedding_dim
            self.reader = nn.Sequential(nn.LayerNorm(narrow), nn.Linear(narrow, width))
            self.head = nn.Sequential(nn.Linear(width, narrow), nn.GELU(), nn.LayerNorm(narrow))
        else:
            self.embedding = nn.Embedding(shape.subwords, width)
            nn.init.normal_(self.embedding.weight, std=width**-0.5)
            self.encoders = nn.ModuleList(Layer(*sizes, fused) for _ in range(shape.encoders))
            self.encoder_norm = nn.LayerNorm(width)
            self.head = nn.Sequential(nn.LayerNorm(width))

    def start_from(self, backbone: MaskedLanguageModel) -> None:
        """Make the decoder begin as the backbone's masked-LM head, applied at the cursor."""
        backbone.copy_head(self.head[0], self.head[2])
        if backbone.bias is not None:
            self.bias.data[: len(backbone.bias)] = backbone.bias
        nn.init.constant_(self.reader.get_parameter("0.weight"), 0.1)
        for layer in self.decoders:
            assert isinstance(layer, DecoderLayer)
            layer.init_as_identity()

    def write(self, folder: Path) -> None:
        if self.bert is not None:
            write_encoder_config(self.bert, folder)
        save_tensors(self.state_dict(), folder / "model.safetensors")

    def prepare(self, options: EncoderDecoderOptions) -> bool:
        set_dropout(self, options.dropout)
        if self.shape.bert == "fused":
            set_dropout(self.bert.requires_grad_(False), 0)
        elif self.shape.bert == "encoder":
            freeze_lower_layers(self.bert, options.trained_layers)
            self.bert.get_input_embeddings().requires_grad_(options.train_embeddings)
        return self._table.requires_grad

    def is_new(self, parameter: str) -> bool:
        return not parameter.startswith(("bert.", "head."))

    def config(self) -> dict[str, Any]:
        return {} if self.bert is None else dict(self.bert.config.to_dict())

    def start(self, sources: Sequence[Source]) -> State:
        rows = [source.ids for source in sources]
        mask = length_mask(rows, self.device)[:, None, None]
        ids = pad_rows(rows, 0, self.device)
        pretrained = None if self.bert is None else encoder_states(self.bert, rows)

        def fused(layer: Any) -> Keys | None:
            return (layer.fused.keys(pretrained), mask) if layer.fused else None

        if pretrained is not None and self.shape.bert == "encoder":
            memory = pretrained
        else:
            memory = self._embed(ids, 0)
            for layer in self.encoders:
                assert isinstance(layer, Layer)
                keys = layer.attention.keys(layer.norm(memory))
                memory = layer(memory, (keys, mask), fused(layer))
            memory = self.encoder_norm(memory)

        crossing: list[Any] = [layer.rest for layer in self.decoders]
        draft = self._encode_draft(sources, ids, memory) if self.copier else None
        source = [layer.attention.keys(memory) for layer in crossing]
        source += [bert_keys[0] for bert_keys in map(fused, crossing) if bert_keys]
        past: list[Tensor | None] = [None] * len(crossing)
        if draft is None:
            return KeyCache(mask, source, past)
        return _CopyingState(mask, source, past, draft, Cursors([s.unchanged for s in sources]))

    def step(self, state: State, tokens: Tensor, subset: Tensor | None = None) -> Tensor:
        assert isinstance(state, KeyCache)
        states = self._embed(tokens, state.length)
        if self.copier and isinstance(state, _CopyingState):
            draft = state.draft
            costs = torch.from_numpy(state.cursors.advance(tokens.cpu().numpy())).to(self.device)
            states = states + self.copier.hint(draft, costs, tokens)
        bert_keys = state.source[len(self.decoders) :]
        for n, layer in enumerate(self.decoders):
            keys = state.source[n], state.mask
            fused = (bert_keys[n], state.mask) if bert_keys else None
            states, state.past[n] = layer(states, state.past[n], keys, fused)

        chosen = slice(None) if subset is None else subset
        logits: Tensor = (self.head(states) @ self._table[chosen].T).float() + self.bias[chosen]
        if not self.copier:
            return logits.log_softmax(-1)
        mixed: Tensor = self.copier(states, logits, subset, draft, costs)
        return mixed

    def attention(self, source: Source, tokens: Tensor) -> Tensor:
        maps: list[Tensor] = []
        with ExitStack() as hooks:
            for number in range(len(self.decoders)):
                layer = self.get_submodule(f"decoders.{number}.rest.attention")
                hooks.enter_context(layer.register_forward_pre_hook(partial(_record, maps)))
            self.step(self.start([source]), tokens)
        return torch.cat(maps).mean((0, 1))

    def _encode_draft(self, sources: Sequence[Source], ids: Tensor, memory: Tensor) -> EncodedDraft:
        drafts = [source.draft for source in sources]
        places = pad_rows(drafts, 0, self.device)
        states = memory.take_along_dim(places[..., None], 1)
        return EncodedDraft(ids.gather(1, places), length_mask(drafts, self.device), states)

    @property
    def _table(self) -> Tensor:
        has_bert = self.shape.bert == "encoder"
        table: Tensor = (self.bert.get_input_embeddings() if has_bert else self.embedding).weight
        return table

    def _embed(self, tokens: Tensor, position: int) -> Tensor:
        width, states = self.shape.width, nn.functional.embedding(tokens, self._table)
        places = sinusoids(position, tokens.shape[1], width, tokens.device)
        if self.shape.bert == "encoder":  # Positions are faint, so that the cursor dominates.
            states = self.reader(states) + 0.1 * places
        else:
            states = states * width**0.5 + places
        result: Tensor = self.dropout(states)
        return result


def _record(maps: list[Tensor], layer: Attention, inputs: tuple[Tensor, ...]) -> None:
    states, keys, _ = inputs
    maps.append(layer.weights(states, keys))
