"""Wraps any encoder-decoder of transformers, in a folder that transformers can still load."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, DynamicCache, EncoderDecoderCache
from transformers.modeling_outputs import BaseModelOutput

from gecp_engine.decoding.values import Source
from gecp_engine.errors import mismatch_error
from gecp_torch.backbone import freeze_lower_layers, set_dropout, silence_transformers
from gecp_torch.batching import bucketed
from gecp_torch.encoder_decoder.network import Network, State
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from gecp_torch.weights import save_tensors


@dataclass
class _State:
    memory: Tensor
    mask: Tensor
    cache: Any

    def select(self, rows: Tensor, same_sources: bool) -> None:
        self.cache.self_attention_cache.reorder_cache(rows)
        if not same_sources:
            self.cache.cross_attention_cache.reorder_cache(rows)
            self.memory, self.mask = self.memory[rows], self.mask[rows]

    def forget(self, count: int) -> None:
        self.cache.self_attention_cache.crop(-count)


class HubNetwork(Network):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self._scale: float | None = None

    @classmethod
    def read(cls, folder: Path) -> "HubNetwork":
        silence_transformers()
        model, report = AutoModelForSeq2SeqLM.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            dtype="float32",
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
        for kind in ("missing", "unexpected", "mismatched"):
            if names := sorted(map(str, report[f"{kind}_keys"])):
                raise mismatch_error(folder / "model.safetensors", f"{names[0]} is {kind}")
        return cls(model)

    def write(self, folder: Path) -> None:
        (folder / "config.json").write_text(self.model.config.to_json_string(), encoding="utf-8")
        # Tied weights are saved once, under their first name.
        unique: dict[int, tuple[str, Tensor]] = {}
        for name, tensor in self.model.state_dict().items():
            unique.setdefault(tensor.data_ptr(), (name, tensor))
        save_tensors(dict(unique.values()), folder / "model.safetensors")

    def config(self) -> dict[str, Any]:
        return dict(self.model.config.to_dict())

    def start(self, sources: Sequence[Source]) -> State:
        ids, filled = bucketed([source.ids for source in sources], self.model.config, self.device)
        mask = filled.long()
        memory = self.model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        cache = None if self.model.training else EncoderDecoderCache(DynamicCache(), DynamicCache())
        return _State(memory, mask, cache)

    def step(self, state: State, tokens: Tensor, subset: Tensor | None = None) -> Tensor:
        assert isinstance(state, _State)
        if subset is not None and self._scale is not None:
            logits = self._project(self._decode(state, tokens) * self._scale, subset)
        else:
            logits = self._logits(state, tokens)
            logits = logits if subset is None else logits[..., subset]
        return logits.log_softmax(-1, dtype=torch.float32)

    def attention(self, source: Source, tokens: Tensor) -> Tensor:
        usual, ids = self.model.config._attn_implementation, tokens.new_tensor([source.ids])
        self.model.set_attn_implementation("eager")  # Fused attention keeps no weights.
        try:
            output = self.model(input_ids=ids, decoder_input_ids=tokens, output_attentions=True)
        finally:
            self.model.set_attn_implementation(usual)
        return torch.cat(output.cross_attentions).mean((0, 1))

    def prepare(self, options: EncoderDecoderOptions) -> bool:
        self._scale = self._find_scale()
        self.model.requires_grad_(True)
        freeze_lower_layers(self.model.get_encoder(), options.trained_layers)
        for module in self.model.modules():
            if isinstance(module, nn.Embedding) or module is self.model.get_output_embeddings():
                module.requires_grad_(options.train_embeddings)
        set_dropout(self.model, options.dropout)
        return options.train_embeddings

    def _logits(self, state: _State, tokens: Tensor) -> Tensor:
        logits: Tensor = self.model(
            encoder_outputs=BaseModelOutput(last_hidden_state=state.memory),
            attention_mask=state.mask,
            decoder_input_ids=tokens,
            cache=state.cache,
            use_cache=state.cache is not None,
        ).logits
        return logits

    def _decode(self, state: _State, tokens: Tensor) -> Tensor:
        hidden: Tensor = self.model.get_decoder()(
            input_ids=tokens,
            encoder_hidden_states=state.memory,
            encoder_attention_mask=state.mask,
            use_cache=False,
        )[0]
        return hidden

    def _project(self, hidden: Tensor, subset: Tensor) -> Tensor:
        logits: Tensor = hidden @ self.model.get_output_embeddings().weight[subset].T
        bias = getattr(self.model, "final_logits_bias", None)
        return logits if bias is None else logits + bias[0, subset]

    @torch.no_grad()
    def _find_scale(self) -> float | None:
        """Find the factor with which `_project` gives the model's own logits, if there is one.

        Without it, training has to compute the logits of the whole vocabulary.
        """
        self.eval()
        tokens = torch.arange(4, 8, device=self.device)
        state = self.start([Source((4, 5, 6), ())])
        assert isinstance(state, _State)
        expected, hidden = self._logits(state, tokens[None]), self._decode(state, tokens[None])
        width = self.model.get_output_embeddings().weight.shape[1]
        for scale in (1.0, width**-0.5) if hidden.shape[-1] == width else ():
            logits = self._project(hidden * scale, tokens)
            if torch.allclose(logits, expected[..., tokens], rtol=1e-3, atol=1e-3):
                return float(scale)
        return None
