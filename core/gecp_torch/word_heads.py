"""Heads that choose words and phrases. They start as the backbone's masked-LM head, so they are
useful before any training."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gecp_engine.chunking import Words
from gecp_engine.subwords import Subwords
from gecp_torch.backbone import MaskedLanguageModel
from gecp_torch.batching import to_device

TUNED_WORDS = 512  # The first words get a trained offset to their embedding.
_NEVER = -1e4
_OTHER_BIAS = 8.0  # A phrase outside the vocabulary starts with the logit of a plausible word.

Pieces = Sequence[Sequence[int]]
"""The subword ids of each word."""


class WordHead(nn.Module):
    """Scores words by their embeddings, in a table that its network keeps.

    Args:
        hidden: The size of the encoder's states.
        width: The size of its embeddings.
        words: The number of words.

    Example:
        ```python
        head = WordHead(768, 768, len(pieces))
        head.start_from(backbone, pieces, counts)
        table = head.pool(backbone.encoder.get_input_embeddings().weight, pieces)
        logits = head(head.query(states), table)
        ```
    """

    def __init__(self, hidden: int, width: int, words: int) -> None:
        super().__init__()
        self.dense = nn.Linear(hidden, width)
        self.norm = nn.LayerNorm(width)
        self.bias = nn.Parameter(torch.zeros(words))
        self.offsets = nn.Parameter(torch.zeros(min(TUNED_WORDS, words), width))

    @staticmethod
    def pool(per_subword: Tensor, pieces: Pieces) -> Tensor:
        """Return, for each word, the mean of its subwords' rows."""
        ids = torch.tensor([piece for own in pieces for piece in own], dtype=torch.long)
        sizes = torch.tensor([0, *map(len, pieces[:-1])])
        return functional.embedding_bag(ids, per_subword.detach(), sizes.cumsum(0), mode="mean")

    def start_from(
        self,
        backbone: MaskedLanguageModel,
        pieces: Pieces,
        counts: Sequence[int],
        prior: float = 0.5,
    ) -> None:
        """Copy the masked-LM head, and favour the words by `prior` times their log counts."""
        backbone.copy_head(self.dense, self.norm)
        self.bias.data.copy_(prior * torch.log1p(10.0 * torch.tensor(counts)))
        if backbone.bias is not None:
            self.bias.data += self.pool(backbone.bias[:, None], pieces)[:, 0]

    def query(self, states: Tensor) -> Tensor:
        """Turn the encoder's states into vectors among the embeddings."""
        query: Tensor = self.norm(functional.gelu(self.dense(states)))
        return query

    def forward(self, query: Tensor, table: Tensor) -> Tensor:
        """Return the logits of the words in `table`, which may hold only the first N words."""
        tuned = len(self.offsets)
        parts = query @ (table[:tuned] + self.offsets).T, query @ table[tuned:].T
        return torch.cat(parts, 1).float() + self.bias[: len(table)]


class PhraseHead(WordHead):
    """Chooses among fixed phrases, and keeps their table itself.

    Class 0 stands for any other phrase. It takes up the probability of the errors that the network
    cannot correct, and is never chosen.

    Args:
        encoder: The backbone's encoder.
        phrases: The phrases, commonest first.

    Example:
        ```python
        head = PhraseHead(backbone.encoder, [("the",), ("has", "been")])
        head.initialize(backbone, subwords, counts)
        print(head.best(head.logits(head.query(states), current=["a"])))
        ```
    """

    table: Tensor

    def __init__(self, encoder: Any, phrases: Sequence[Words]) -> None:
        width = encoder.get_input_embeddings().embedding_dim
        super().__init__(encoder.config.hidden_size, width, 1 + len(phrases))
        self._phrases = [(), *phrases]
        self._classes = {phrase: number for number, phrase in enumerate(phrases, 1)}
        self.register_buffer("table", torch.zeros(1 + len(phrases), width))

    @staticmethod
    def is_pretrained(parameter: str) -> bool:
        """Return whether the named parameter of a network comes from the backbone."""
        return bool({"encoder", "dense", "norm"} & set(parameter.split(".")))

    def initialize(
        self, backbone: MaskedLanguageModel, subwords: Subwords, counts: Mapping[Words, int]
    ) -> None:
        """Start from the backbone, and from how often the training edits write each phrase."""
        pieces = [[n for word in phrase for n in subwords.pieces(word)] for phrase in self._phrases]
        self.start_from(backbone, pieces, [counts.get(phrase, 0) for phrase in self._phrases])
        self.bias.data[0] = _OTHER_BIAS
        self.table.copy_(self.pool(backbone.encoder.get_input_embeddings().weight, pieces))

    def logits(self, query: Tensor, current: Sequence[str] | None = None) -> Tensor:
        """Return the logits of the classes. `current` has the word that each row would replace,
        which is ruled out, or an empty string."""
        logits: Tensor = self(query, self.table)
        if current is None:
            return logits
        own = to_device([self._classes.get((word,), -1) for word in current], logits.device)
        classes = torch.arange(logits.shape[1], device=logits.device)
        return logits.masked_fill(classes == own[:, None], _NEVER)

    def loss(self, logits: Tensor, phrases: Sequence[Words]) -> Tensor:
        """Return the summed negative log-likelihood of each row's phrase."""
        wanted = to_device([self.class_of(phrase) for phrase in phrases], logits.device)
        return functional.cross_entropy(logits, wanted, reduction="sum")

    def class_of(self, phrase: Words) -> int:
        """Return the class of a phrase, which is 0 if the head cannot write it."""
        return self._classes.get(phrase, 0)

    def best(self, logits: Tensor) -> list[tuple[Words, float]]:
        """Return each row's likeliest phrase with its probability."""
        if len(self._phrases) == 1:
            return [((), 0.0)] * len(logits)
        probabilities, choices = logits.softmax(-1)[:, 1:].max(-1)
        phrases = (self._phrases[choice + 1] for choice in choices.tolist())
        return [*zip(phrases, probabilities.tolist(), strict=True)]
