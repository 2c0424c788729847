"""The Transformer as fairseq builds it, BART included. Its weights have the names that BART has in
transformers, and `gecp_engine.graphs.bart` is the same network as a graph."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gecp_engine.decoding.values import FIRST_POSITION, FairseqConfig, Source
from gecp_torch.backbone import freeze_lower_layers, set_dropout
from gecp_torch.batching import length_mask, pad_rows
from gecp_torch.encoder_decoder.layers import KeyCache, Keys, attend, extend_past, split_keys
from gecp_torch.encoder_decoder.network import Network, State
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from gecp_torch.weights import save_tensors

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
}


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self._heads = heads
        linears = (nn.Linear(width, width) for _ in range(4))
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = linears

    def keys(self, states: Tensor) -> Tensor:
        return split_keys(torch.cat([self.k_proj(states), self.v_proj(states)], -1), self._heads)

    def forward(self, states: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        result: Tensor = self.out_proj(attend(self.q_proj(states), keys, mask))
        return result


class _Layer(nn.Module):
    def __init__(self, config: dict[str, Any], side: str) -> None:
        super().__init__()
        width, heads = config["d_model"], config[f"{side}_attention_heads"]
        self._norm_first = side in config["norm_first"]
        self._activation = _ACTIVATIONS[config["activation_function"]]
        self.self_attn, self.self_attn_layer_norm = _Attention(width, heads), nn.LayerNorm(width)
        if side == "decoder":
            self.encoder_attn = _Attention(width, heads)
            self.encoder_attn_layer_norm = nn.LayerNorm(width)
        inner = config[f"{side}_ffn_dim"]
        self.fc1, self.fc2 = nn.Linear(width, inner), nn.Linear(inner, width)
        self.final_layer_norm, self.dropout = nn.LayerNorm(width), nn.Dropout(0)

    def forward(
        self, x: Tensor, source: Keys | Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the new states, and the keys so far. An encoder's `source` is only the mask."""
        keys = self.self_attn.keys(self.self_attn_layer_norm(x) if self._norm_first else x)
        keys, mask = (keys, source) if isinstance(source, Tensor) else extend_past(past, keys)
        x = self._add(x, self.self_attn_layer_norm, lambda y: self.self_attn(y, keys, mask))
        if not isinstance(source, Tensor):
            x = self._add(x, self.encoder_attn_layer_norm, lambda y: self.encoder_attn(y, *source))
        x = self._add(x, self.final_layer_norm, lambda y: self.fc2(self._activation(self.fc1(y))))
        return x, keys

    def _add(self, x: Tensor, norm: nn.Module, update: Callable[[Tensor], Tensor]) -> Tensor:
        total: Tensor = x + self.dropout(update(norm(x) if self._norm_first else x))
        return total if self._norm_first else norm(total)


class _Side(nn.Module):
    def __init__(self, config: dict[str, Any], side: str) -> None:
        super().__init__()
        width = config["d_model"]
        self._scale = width**0.5 if config["scale_embedding"] else 1.0
        positions = config["max_position_embeddings"] + FIRST_POSITION
        self.embed_positions = nn.Embedding(positions, width)
        self.layernorm_embedding, self.layer_norm = (
            nn.LayerNorm(width) if side in config[key] else nn.Identity()
            for key in ("embedding_norm", "final_norm")
        )
        depth = config[f"{side}_layers"]
        self.layers: Any = nn.ModuleList(_Layer(config, side) for _ in range(depth))

    def embed(self, words: Tensor, position: int) -> Tensor:
        places = self.embed_positions.weight[FIRST_POSITION + position :][: words.shape[1]]
        result: Tensor = self.layernorm_embedding(self._scale * words + places)
        return result


class FairseqTransformer(Network):
    """The network of an imported fairseq checkpoint.

    Args:
        config: Its shape.
    """

    def __init__(self, config: FairseqConfig) -> None:
        super().__init__()
        self._config, fields = config, config.model_dump()
        table = partial(nn.Embedding, config.vocab_size, config.d_model)
        sides = {side: _Side(fields, side) for side in ("encoder", "decoder")}
        tables = {name: table() for name in dict.fromkeys(config.tables)}
        self.model: Any = nn.ModuleDict(sides | tables)
        self.final_logits_bias: Tensor
        self.register_buffer("final_logits_bias", torch.zeros(1, config.vocab_size))

    def config(self) -> dict[str, Any]:
        return self._config.model_dump()

    def write(self, folder: Path) -> None:
        (folder / "config.json").write_text(self._config.model_dump_json(indent=2), "utf-8")
        save_tensors(self.state_dict(), folder / "model.safetensors")

    def prepare(self, options: EncoderDecoderOptions) -> bool:
        freeze_lower_layers(self.model.encoder, options.trained_layers)
        self.model.decoder.embed_positions.requires_grad_(False)
        for name in self._config.tables:
            self.model[name].requires_grad_(options.train_embeddings)
        set_dropout(self, options.dropout)
        return options.train_embeddings

    def start(self, sources: Sequence[Source]) -> State:
        rows, encoder = [source.ids for source in sources], self.model.encoder
        mask = length_mask(rows, self.device)[:, None, None]
        x = encoder.embed(self.model[self._config.tables[0]](pad_rows(rows, 0, self.device)), 0)
        for layer in encoder.layers:
            x, _ = layer(x, mask)
        x = encoder.layer_norm(x)
        keys = [layer.encoder_attn.keys(x) for layer in self.model.decoder.layers]
        return KeyCache(mask, keys, [None] * len(keys))

    def step(self, state: State, tokens: Tensor, subset: Tensor | None = None) -> Tensor:
        assert isinstance(state, KeyCache)
        decoder, (_, inputs, outputs) = self.model.decoder, self._config.tables
        x = decoder.embed(self.model[inputs](tokens), state.length)
        for n, layer in enumerate(decoder.layers):
            x, state.past[n] = layer(x, (state.source[n], state.mask), state.past[n])
        chosen = slice(None) if subset is None else subset
        logits: Tensor = (decoder.layer_norm(x) @ self.model[outputs].weight[chosen].T).float()
        return (logits + self.final_logits_bias[0, chosen]).log_softmax(-1)
