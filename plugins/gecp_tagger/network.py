"""The encoder and its heads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gecp_engine import Array
from gecp_tagger.parts import Parts
from gecp_tagger.tags import KEEP, REPLACE
from gecp_torch import MaskedLanguageModel, empty_encoder, load_strictly, save_tensors

TUNED_WORDS = 512  # the commonest words in edits get a vector of their own
# What a candidate's logit starts with, by its spelling's distance from the word that it replaces:
# the same, one small slip, related, and unrelated.
_SPELLING_PRIOR = (6.0, 4.0, 1.5, 0.0)


class WordHead(nn.Module):
    """Chooses a word. It starts as the backbone's own head, so it knows words before training."""

    def __init__(self, hidden: int, width: int, words: int) -> None:
        super().__init__()
        self.dense = nn.Linear(hidden, width)
        self.norm = nn.LayerNorm(width)
        self.bias = nn.Parameter(torch.zeros(words))
        self.offsets = nn.Parameter(torch.zeros(min(TUNED_WORDS, words), width))

    def start_from(self, backbone: MaskedLanguageModel, bias: Tensor) -> None:
        backbone.copy_head(self.dense, self.norm)
        self.bias.data.copy_(bias)

    def query(self, states: Tensor) -> Tensor:
        query: Tensor = self.norm(functional.gelu(self.dense(states)))
        return query

    def forward(self, query: Tensor, table: Tensor) -> Tensor:
        """The logits of the words in `table`, which may be only the first so many."""
        tuned = functional.pad(query @ self.offsets.T, (0, len(table) - len(self.offsets)))
        logits: Tensor = (query @ table.T).float() + tuned + self.bias[: len(table)]
        return logits


class Network(nn.Module):
    table: Tensor
    """For each word that can be written, the mean of its subwords' embeddings."""

    def __init__(self, encoder: Any, operations: int, pieces: Sequence[Sequence[int]]) -> None:
        super().__init__()
        hidden, width = encoder.config.hidden_size, encoder.get_input_embeddings().embedding_dim
        self.encoder = encoder
        self.operation = nn.Linear(hidden, operations)
        self.inserts = nn.Linear(hidden, 1)
        self.replacement = WordHead(hidden, width, len(pieces))
        self.insertion = WordHead(hidden, width, len(pieces))
        self.spelling = nn.Parameter(torch.tensor(_SPELLING_PRIOR))
        self.doubt = nn.Parameter(torch.zeros(operations))
        self.doubt.data[KEEP], self.doubt.data[REPLACE] = -0.1, 0.2
        self._pieces = pieces
        # Most words need no edit, and the heads start out knowing that.
        for head in (self.operation, self.inserts):
            nn.init.normal_(head.weight, std=0.01)
            nn.init.constant_(head.bias, -4.0)
        self.operation.bias.data[KEEP] = 1.0

    @classmethod
    def read(cls, folder: Path, parts: Parts) -> "Network":
        network = cls(empty_encoder(folder), parts.tags.size, parts.pieces())
        load_strictly(network, folder / "model.safetensors")
        network.build_table()
        return network

    def write(self, folder: Path) -> None:
        (folder / "config.json").write_text(self.encoder.config.to_json_string(), "utf-8")
        save_tensors(self.state_dict(), folder / "model.safetensors")

    @staticmethod
    def is_new(parameter: str) -> bool:
        """Whether a parameter, by its name, starts from nothing rather than from the backbone."""
        return not {"encoder", "dense", "norm"} & set(parameter.split("."))

    def build_table(self) -> None:
        """Call once the encoder has its weights. The embeddings are frozen, so this is too."""
        self.register_buffer(
            "table", self.per_word(self.encoder.get_input_embeddings().weight), False
        )

    def per_word(self, per_subword: Tensor) -> Tensor:
        ids = torch.tensor([piece for pieces in self._pieces for piece in pieces])
        sizes = torch.tensor([0, *map(len, self._pieces[:-1])])
        return functional.embedding_bag(ids, per_subword.detach(), sizes.cumsum(0), mode="mean")

    def operation_logits(self, states: Tensor, own: Sequence[int], distances: Array) -> Tensor:
        """`own` is each slot's first subword, and `distances` those of its rivals.

        The pretrained head already prefers a rival to a word that is out of place. Giving that
        margin to the operations lets them find errors before they have learned to.
        """
        query = self.replacement.query(states)
        embeddings = self.encoder.get_input_embeddings().weight[list(own)]
        margin = self._rivals(query, distances).logsumexp(-1) - (query * embeddings).sum(-1)
        logits: Tensor = self.operation(states).float() + margin[:, None] * self.doubt
        return logits

    def replacement_logits(self, states: Tensor, distances: Array) -> Tensor:
        return self._rivals(self.replacement.query(states), distances)

    def _rivals(self, query: Tensor, distances: Array) -> Tensor:
        """`distances` indexes the spelling prior. One past its end marks the word itself."""
        logits: Tensor = self.replacement(query, self.table[: distances.shape[1]])
        classes = torch.from_numpy(distances).to(logits.device)
        for distance, weight in enumerate(self.spelling):
            logits = logits + weight * (classes == distance)
        return logits.masked_fill(classes == len(self.spelling), -1e4)

    def insertion_logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.insertion(self.insertion.query(states), self.table)
        return logits
