"""Spelling correctors such as macbert4csc: BERT's likeliest subword at each place replaces it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from pydantic import BaseModel, Field
from torch import Tensor
from torch.nn import functional
from transformers.models.bert.modeling_bert import BertOnlyMLMHead

from gecp import GecpError
from gecp.plugin import FitJob, Fitted, Imported, ImportJob, Options, Toolkit, apply_to_words
from gecp_engine import Subwords, Words, read_tokenizer
from gecp_torch import (
    LabelPredictor,
    LoopOptions,
    Pair,
    Task,
    WordEncoder,
    load_finished,
    train,
    training_pairs,
)


class SpellerConfig(BaseModel):
    """The contents of the file `network.json`."""

    unknown: int | None


class Speller(WordEncoder[SpellerConfig]):
    def __init__(self, config: SpellerConfig, subwords: Subwords, encoder: Any) -> None:
        super().__init__(config, subwords, encoder)
        self.head = BertOnlyMLMHead(encoder.config)

    def forward(self, sentences: Sequence[Words]) -> Tensor:
        logits: Tensor = self.head(self.word_states(sentences))
        return logits

    def loss(self, pairs: Sequence[Pair]) -> Tensor:
        """Learn the edits that replace word for word. Any other edit leaves its words alone."""
        targets: list[str] = []
        for words, edits in pairs:
            targets += apply_to_words(words, [e for e in edits if len(e.words) == e.end - e.start])
        logits = self([pair.words for pair in pairs])
        gold = torch.tensor([self.subwords.pieces(word)[0] for word in targets])
        return functional.cross_entropy(logits.float(), gold.to(logits.device))

    def respell(self, word: str, subword: int) -> Words:
        """Replace a word only if it and its replacement are each one whole, known subword."""
        subwords = self.subwords
        old, new = subwords.pieces(word), subwords.tokenizer.decode([subword])
        is_whole = len(old) == 1 and subwords.knows(word) and subwords.pieces(new) == (subword,)
        return (new,) if new and is_whole and old != (subword,) else (word,)


class MaskedLmImportOptions(Options):
    threshold: float = Field(0.7, ge=0, le=1)
    """The lowest probability at which a word is replaced. The default is pycorrector's."""


class MaskedLmImporter:
    options = MaskedLmImportOptions

    def convert(self, job: ImportJob) -> Imported:
        model, tokenizer, unknown, _ = load_finished(job.source, transformers.AutoModelForMaskedLM)
        if model.config.model_type != "bert":
            raise GecpError(
                f"{job.source} is a {model.config.model_type} model, and this importer reads only "
                "BERT. To train a corrector from it, use `gecp train --backbone`."
            )
        network = Speller(SpellerConfig(unknown=unknown), Subwords(tokenizer, unknown), model.bert)
        network.head.load_state_dict(model.cls.state_dict())
        network.write(job.out)
        return Imported("masked-lm", job.options.threshold)


class MaskedLmOptions(LoopOptions):
    learning_rate: float = Field(2e-5, gt=0)
    """The peak learning rate, which is low since the network is already trained."""
    head_rate: float = Field(1, gt=0)
    """The factor on the learning rate for the head."""


class MaskedLm:
    options = MaskedLmOptions
    data_parallel = True

    def fit(self, job: FitJob) -> Fitted:
        return train(job, _make_task)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> LabelPredictor:
        network = _read_network(path)
        return LabelPredictor(network, network.respell, toolkit, engine, rounds=1)


def _read_network(folder: Path) -> Speller:
    config = SpellerConfig.model_validate_json((folder / Speller.config_file).read_bytes())
    return Speller.read(folder, config, Subwords(read_tokenizer(folder), config.unknown))


def _make_task(job: FitJob) -> Task[Pair]:
    if job.start is None:
        raise GecpError(
            "A masked-lm model comes from `gecp import masked-lm`, and goes on with --from. "
            "To train a tagger from a backbone, use --model tagger."
        )
    network = _read_network(job.start)
    network.prepare(job.options.trained_layers, job.options.dropout)
    return Task(
        network=network,
        items=training_pairs(job, network.subwords.cost, network.limit),
        prepare=lambda shard: training_pairs(shard, network.subwords.cost, network.limit),
        length=lambda pair: network.subwords.length(pair.words),
        loss=network.loss,
        save=network.write,
        cost=network.subwords.cost,
    )
