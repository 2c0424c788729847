"""Runs a causal language model of `transformers`, to answer chats and to score texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers

from gecp import GecpError
from gecp_engine import Batching
from gecp_llm.options import Chat, RequestOptions
from gecp_torch import Inference, length_mask, load_pretrained, pad_rows


@dataclass(frozen=True)
class ChatBackbone:
    """A causal language model with its tokenizer."""

    name: str
    model: Any
    tokenizer: Any

    @classmethod
    def load(cls, name: str, exact: bool = False) -> "ChatBackbone":
        # A GPU gets the weights in their stored precision, which is half of float32's size.
        dtype = "auto" if torch.cuda.is_available() and not exact else "float32"

        def load(arguments: dict[str, Any]) -> "ChatBackbone":
            model = transformers.AutoModelForCausalLM.from_pretrained(
                name, use_safetensors=True, dtype=dtype, **arguments
            )
            return cls(name, model, transformers.AutoTokenizer.from_pretrained(name, **arguments))

        return load_pretrained(name, "a causal language model", load)

    @property
    def positions(self) -> int:
        return int(getattr(self.model.config, "max_position_embeddings", 1024))

    @property
    def end_ids(self) -> list[int]:
        """The subwords that end an answer. The tokenizer's own is the last."""
        configured = self.model.generation_config.eos_token_id
        ends = configured if isinstance(configured, list) else [configured]
        return [end for end in (*ends, self.tokenizer.eos_token_id) if end is not None]

    def render(self, chat: Chat) -> str:
        """Return the text after which the model writes its answer to a chat."""
        if not self.tokenizer.chat_template:
            raise GecpError(f"{self.name} has no chat template. Give --backbone a chat model.")
        # Qwen3 thinks aloud unless its template is told not to. Other templates ignore the flag.
        flags = {"add_generation_prompt": True, "enable_thinking": False, "tokenize": False}
        return str(self.tokenizer.apply_chat_template(chat, **flags))


class LocalModel:
    def __init__(self, name: str, engine: str = "torch") -> None:
        self._backbone = backbone = ChatBackbone.load(name, exact=engine == "reference")
        self._model, self._tokenizer = backbone.model, backbone.tokenizer
        self._inference = Inference(self._model, "reference" if engine == "reference" else "torch")
        self._positions = backbone.positions

    def answers(self, chats: Sequence[Chat], options: RequestOptions) -> list[str | None]:
        """Return the greedy answer to each chat, or None for an answer that was cut off."""
        tokenizer, eos_ids = self._tokenizer, self._backbone.end_ids
        texts = map(self._backbone.render, chats)
        prompts = [tokenizer.encode(text, add_special_tokens=False) for text in texts]

        def answer(batch: Sequence[int]) -> list[str | None]:
            rows, device = [prompts[index][::-1] for index in batch], self._model.device
            source_length = max(len(tokenizer.encode(chats[i][-1]["content"])) for i in batch)
            ids = pad_rows(rows, eos_ids[0], device).flip(1)
            mask = length_mask(rows, device).flip(1)
            if (max_new_tokens := min(2 * source_length + 48, self._positions - ids.shape[1])) < 1:
                return [None] * len(batch)
            settings = transformers.GenerationConfig(
                do_sample=False,
                max_new_tokens=max_new_tokens,
                eos_token_id=eos_ids,
                pad_token_id=eos_ids[0],
                repetition_penalty=1.0,
            )
            with self._inference.running():
                generated = self._model.generate(ids, settings, attention_mask=mask.long())
            return [
                str(tokenizer.decode(row, skip_special_tokens=True)) if row[-1] in eos_ids else None
                for row in generated[:, ids.shape[1] :].tolist()
            ]

        return Batching(self._positions).map(answer, [*map(len, prompts)], options.concurrency)

    def log_probabilities(self, texts: Sequence[str]) -> list[float]:
        """Return the sum of each text's subword log-probabilities."""
        tokenizer, device = self._tokenizer, self._model.device
        special_ids = (tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.cls_token_id, 0)
        start = next(token for token in special_ids if token is not None)
        encoded = tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)
        rows = [[start, *ids] for ids in encoded["input_ids"]]
        if max(map(len, rows)) > self._positions:
            raise GecpError(
                f"A sentence is over the {self._positions} subwords that {self._backbone.name} "
                "reads. Split it, or leave out --critic."
            )

        def score(batch: Sequence[int]) -> list[float]:
            batch_rows = [rows[index] for index in batch]
            ids, mask = pad_rows(batch_rows, start, device), length_mask(batch_rows, device)
            with self._inference.running():
                logits = self._model(ids[:, :-1]).logits.float()
                chosen = logits.gather(-1, ids[:, 1:, None])[..., 0] - torch.logsumexp(logits, -1)
                return list((chosen * mask[:, 1:]).sum(1).tolist())

        return self._inference.batching(512, 4096).map(score, [*map(len, rows)])
