"""The tagger's network: an encoder with heads for operations, insertions and words."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gecp_engine import Array, Subwords
from gecp_tagger import extents
from gecp_tagger.codec import TaggerCodec, TaggerConfig
from gecp_tagger.tags import KEEP, REPLACE
from gecp_tagger.vocabulary import UNRELATED, related_places
from gecp_torch import WordEncoder, WordHead, to_device

# The initial bonus on a candidate's logit, by the distance of its spelling from the current word's:
# identical, one typo, related, and unrelated.
_SPELLING_PRIOR = (6.0, 4.0, 1.5, 0.0)


class Network(WordEncoder[TaggerConfig]):
    config_file = "tagger.json"
    table: Tensor
    """For each word that the tagger can write, the mean of its subwords' embeddings."""

    def __init__(
        self, config: TaggerConfig, subwords: Subwords, encoder: Any, codec: TaggerCodec
    ) -> None:
        super().__init__(config, subwords, encoder)
        self.codec, operations, pieces = codec, codec.tags.size, codec.pieces()
        hidden, width = self.width, encoder.get_input_embeddings().embedding_dim
        self.operation = nn.Linear(hidden, operations)
        self.inserts = nn.Linear(hidden, 1)
        self.replacement = WordHead(hidden, width, len(pieces))
        self.insertion = WordHead(hidden, width, len(pieces))
        self.spelling = nn.Parameter(torch.tensor(_SPELLING_PRIOR))
        # Checkpoints store the weights of the masked-LM margin under the name `doubt`.
        self.doubt = nn.Parameter(torch.zeros(operations))
        self.doubt.data[KEEP], self.doubt.data[REPLACE] = -0.1, 0.2
        self.extents = nn.Linear(hidden, extents.WIDTH) if config.phrases else None
        self._pieces = pieces
        # Most words need no edit, and the heads start out predicting that.
        for head in (self.operation, self.inserts):
            nn.init.normal_(head.weight, std=0.01)
            nn.init.constant_(head.bias, -4.0)
        self.operation.bias.data[KEEP] = 1.0

    @classmethod
    def load(cls, folder: Path, codec: TaggerCodec) -> "Network":
        network = cls.read(folder, codec.config, codec.subwords, codec=codec)
        network.build_table()
        return network

    def write(self, folder: Path) -> None:
        super().write(folder)
        words = json.dumps(self.codec.vocabulary.words, ensure_ascii=False, indent=0)
        (folder / "labels.json").write_text(words, "utf-8")

    @staticmethod
    def is_new(parameter: str) -> bool:
        """Return whether the named parameter starts from random values rather than from the
        backbone."""
        return not {"encoder", "dense", "norm"} & set(parameter.split("."))

    def build_table(self) -> None:
        """Compute `table`, once the encoder has its weights. The embeddings are frozen, so it
        stays valid."""
        table = WordHead.pool(self.encoder.get_input_embeddings().weight, self._pieces)
        self.register_buffer("table", table, persistent=False)

    def operation_logits(
        self, states: Tensor, first_pieces: Sequence[int], distances: Array
    ) -> Tensor:
        """Return the logits of the operations. The last two arguments come from `slot_features`.

        The operation head also gets the masked-LM margin between the best candidates and the
        current word. That lets it find errors before it has learned to.
        """
        query = self.replacement.query(states)
        table = self.encoder.get_input_embeddings().weight
        embeddings = table[to_device(first_pieces, states.device)]
        best = self._candidate_logits(query, distances).logsumexp(-1)
        margin = best - (query * embeddings).sum(-1)
        logits: Tensor = self.operation(states).float() + margin[:, None] * self.doubt
        return logits

    def replacement_logits(self, states: Tensor, distances: Array) -> Tensor:
        return self._candidate_logits(self.replacement.query(states), distances)

    def _candidate_logits(self, query: Tensor, distances: Array) -> Tensor:
        """`distances` indexes the spelling prior. The index after its last marks the current
        word."""
        logits: Tensor = self.replacement(query, self.table[: distances.shape[1]])
        places, classes = (
            to_device(torch.from_numpy(a), logits.device) for a in related_places(distances)
        )
        prior = functional.pad(self.spelling, (0, 1), value=-1e4)
        bonus = (prior - prior[UNRELATED]).index_select(0, classes)
        return (logits + prior[UNRELATED]).index_put_(tuple(places.T), bonus, accumulate=True)

    def insertion_logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.insertion(self.insertion.query(states), self.table)
        return logits

    def slot_extents(self, states: Tensor) -> Tensor:
        return self.extents(states).float() if self.extents else states[:, :0].float()

    @torch.no_grad()
    def best_words(self, states: Tensor, distances: Array | None) -> tuple[list[float], list[int]]:
        """Do what `Heads.words` describes."""
        if distances is None:
            logits = self.insertion_logits(states)
        else:
            logits = self.replacement_logits(states, distances)
        probabilities, choices = logits.softmax(-1).max(-1)
        return probabilities.tolist(), choices.tolist()
