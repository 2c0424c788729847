"""PIE's network, with the factorised logits of the paper's equation 3.

An edit's logit adds a learned score, the fit of the current word if the edit keeps it, and the fit
of the new words at their mask. A fit is the masked-LM logit, and each has a learned weight here.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional

from gecp.plugin import Language
from gecp_engine import Subwords, Words, read_tokenizer
from gecp_pie.edits import APPEND, COPY, DELETE, FIRST_TRANSFORM, REPLACE, Edit, EditSet, Suffixes
from gecp_pie.streams import encode_streams
from gecp_torch import Pair, PhraseHead, Tagging, WordEncoder, to_device

MAX_SUBWORDS = 128  # With its masks, the encoder reads up to three times as many.
_MIN_CONFIDENCE = 0.01  # A less likely edit is not worth a look into the dictionary.


class PieConfig(BaseModel):
    unknown: int | None
    mask: int
    phrases: list[Words]
    suffixes: list[Suffixes]
    rounds: int = 4


class Logits(NamedTuple):
    operations: Tensor
    appended: Tensor
    replacing: Tensor


class Network(WordEncoder[PieConfig]):
    def __init__(self, config: PieConfig, subwords: Subwords, encoder: Any) -> None:
        super().__init__(config, subwords, encoder)
        self.limit = min(self.limit, MAX_SUBWORDS)
        self.edits = EditSet(config.suffixes, set(config.phrases))
        self.operations = nn.Linear(3 * self.width, len(self.edits.names))
        self.appended = PhraseHead(encoder, config.phrases)
        self.replacing = PhraseHead(encoder, config.phrases)
        self.weights = nn.Parameter(torch.tensor([0.05, 0.05, 0.25]))
        """The weights of the fits for keeping, for appending and for replacing."""
        nn.init.normal_(self.operations.weight, std=0.005)
        self.operations.bias.data[COPY] = 4.0  # Most words need no edit.
        self.operations.bias.data[FIRST_TRANSFORM:] = -2.0

    def forward(self, sentences: Sequence[Sequence[str]]) -> Logits:
        own, word, replace, append = encode_streams(
            self.encoder, self.subwords, self.config.mask, sentences
        )
        words, query = _words(sentences), self.replacing.query(replace)
        appended = self.appended.logits(self.appended.query(append))
        replacing = self.replacing.logits(query, words)
        keeping = (self.replacing.query(word) * own).sum(-1)
        gain = replacing.logsumexp(-1) - (query * own).sum(-1)
        fits = torch.stack([keeping, appended.logsumexp(-1), gain], 1).float() * self.weights
        uses = [
            (operation not in (DELETE, REPLACE), operation == APPEND, operation == REPLACE)
            for operation in range(len(self.edits.names))
        ]
        logits = self.operations(torch.cat([word, replace, append], 1)).float()
        logits = logits + (fits[:, None] * to_device(torch.tensor(uses), own.device)).sum(-1)
        allowed = to_device(torch.tensor([*map(self.edits.allowed, words)]), own.device)
        return Logits(logits.masked_fill(~allowed, -1e4), appended, replacing)

    def loss(self, pairs: Sequence[Pair]) -> Tensor:
        operations, appended, replacing = self([pair.words for pair in pairs])
        gold = [edit for pair in pairs for edit in self.edits.derive(pair.words, pair.target)]
        wanted = to_device([edit.operation for edit in gold], operations.device)
        loss = functional.cross_entropy(operations, wanted, reduction="sum")
        heads = (APPEND, self.appended, appended), (REPLACE, self.replacing, replacing)
        for operation, head, logits in heads:
            if slots := [slot for slot, edit in enumerate(gold) if edit.operation == operation]:
                own = logits[to_device(slots, logits.device)]
                loss = loss + head.loss(own, [gold[slot].phrase for slot in slots])
        return loss / len(gold)

    def tag(self, sentences: Sequence[Words], language: Language) -> Iterator[Tagging]:
        """Propose each slot's best edit other than copying, unless it would misspell the word."""
        logits = self(sentences)
        probabilities = logits.operations.softmax(-1).cpu()
        phrases = {APPEND: self.appended.best(logits.appended)}
        phrases[REPLACE] = self.replacing.best(logits.replacing)
        for operation, best in phrases.items():
            probabilities[:, operation] *= torch.tensor([p for _, p in best])
        certainties = iter(probabilities.amax(1).tolist())
        probabilities[:, COPY] = 0
        flat = enumerate(zip(*(part.tolist() for part in probabilities.max(1)), strict=True))
        for words in sentences:
            edits = []
            for slot, word in enumerate(("", *words)):
                row, (confidence, operation) = next(flat)
                if confidence >= _MIN_CONFIDENCE:
                    phrase = phrases[operation][row][0] if operation in phrases else ()
                    edit = self.edits.to_tokens(Edit(operation, phrase), slot, word, confidence)
                    if operation < FIRST_TRANSFORM or not language.respellings(edit.words[0]):
                        edits.append(edit)
            yield Tagging(edits, [*islice(certainties, len(words) + 1)][1:])


def _words(sentences: Sequence[Sequence[str]]) -> list[str]:
    """Return the word of each slot. That of a start is empty."""
    return [word for words in sentences for word in ("", *words)]


def read_network(folder: Path) -> Network:
    config = PieConfig.model_validate_json((folder / Network.config_file).read_bytes())
    return Network.read(folder, config, Subwords(read_tokenizer(folder), config.unknown))
