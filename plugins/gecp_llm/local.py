"""A causal language model of transformers: its answers in a chat, and its probabilities."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from gecp import GecpError
from gecp_engine import Batching
from gecp_llm.options import Chat
from gecp_torch import Inference, length_mask, load_pretrained, pad_rows


class LocalModel:
    def __init__(self, name: str, engine: str = "torch") -> None:
        self._name = name
        self._model, self._tokenizer = load_pretrained(
            name,
            "a causal language model",
            lambda how: (
                transformers.AutoModelForCausalLM.from_pretrained(
                    name, use_safetensors=True, dtype="float32", **how
                ),
                transformers.AutoTokenizer.from_pretrained(name, **how),
            ),
        )
        self._inference = Inference(self._model, "reference" if engine == "reference" else "torch")
        self._positions = getattr(self._model.config, "max_position_embeddings", 1024)

    def answers(self, chats: Sequence[Chat], size: int) -> list[str | None]:
        """Each greedy answer, or None if it was cut off."""
        tokenizer: Any = self._tokenizer
        if not tokenizer.chat_template:
            raise GecpError(f"{self._name} has no chat template. Give --backbone a chat model.")
        prompts = [
            tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False)
            for chat in chats
        ]
        named = self._model.generation_config.eos_token_id
        ends = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
        ends = [end for end in ends if end is not None]

        def answer(batch: Sequence[int]) -> list[str | None]:
            rows, device = [prompts[index][::-1] for index in batch], self._model.device
            asked = max(len(tokenizer.encode(chats[index][-1]["content"])) for index in batch)
            ids, mask = pad_rows(rows, ends[0], device).flip(1), length_mask(rows, device).flip(1)
            if (room := min(2 * asked + 48, self._positions - ids.shape[1])) < 1:
                return [None] * len(batch)
            settings = transformers.GenerationConfig(
                do_sample=False,
                max_new_tokens=room,
                eos_token_id=ends,
                pad_token_id=ends[0],
                repetition_penalty=1.0,
            )
            with self._inference.running():
                written = self._model.generate(ids, settings, attention_mask=mask.long())
            return [
                tokenizer.decode(row, skip_special_tokens=True) if row[-1] in ends else None
                for row in written[:, ids.shape[1] :].tolist()
            ]

        return Batching(self._positions).map(answer, [*map(len, prompts)], size)

    def log_probabilities(self, texts: Sequence[str]) -> list[float]:
        tokenizer, device = self._tokenizer, self._model.device
        marks = (tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.cls_token_id, 0)
        start = next(mark for mark in marks if mark is not None)
        encoded = tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)
        rows = [[start, *ids] for ids in encoded["input_ids"]]
        if max(map(len, rows)) > self._positions:
            raise GecpError(
                f"A sentence is over the {self._positions} subwords that {self._name} reads. "
                "Split it, or leave out --critic."
            )

        def score(batch: Sequence[int]) -> list[float]:
            own = [rows[index] for index in batch]
            ids, mask = pad_rows(own, start, device), length_mask(own, device)
            with self._inference.running():
                logits = self._model(ids[:, :-1]).logits.float()
                chosen = logits.gather(-1, ids[:, 1:, None])[..., 0] - torch.logsumexp(logits, -1)
                return list((chosen * mask[:, 1:]).sum(1).tolist())

        return self._inference.batching(512, 4096).map(score, [*map(len, rows)])
