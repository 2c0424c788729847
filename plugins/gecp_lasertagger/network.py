"""LaserTagger's network. A tag's probability is that of its kind times that of its phrase."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from gecp_engine import Subwords, Words, read_tokenizer
from gecp_lasertagger.decoder import Decoder
from gecp_lasertagger.tags import DELETE_AND_ADD, KEEP, KEEP_AND_ADD, KINDS, Tag, derive_tags
from gecp_torch import Pair, PhraseHead, Tagging, WordEncoder, pad_rows, to_device

Tags = Sequence[Sequence[Tag]]
"""The tag of each slot of each sentence."""


class LaserTaggerConfig(BaseModel):
    unknown: int | None
    phrases: list[Words]
    autoregressive: bool
    rounds: int = 1


class _Choice(NamedTuple):
    probability: float
    tag: Tag


class Network(WordEncoder[LaserTaggerConfig]):
    def __init__(self, config: LaserTaggerConfig, subwords: Subwords, encoder: Any) -> None:
        super().__init__(config, subwords, encoder)
        self.kinds = nn.Linear(self.width, len(KINDS))
        self.inserted = PhraseHead(encoder, config.phrases)
        self.replacing = PhraseHead(encoder, config.phrases)
        sizes = self.width, encoder.config.num_attention_heads, self.inserted.table.shape[1]
        self.decoder = Decoder(*sizes) if config.autoregressive else None
        nn.init.normal_(self.kinds.weight, std=0.01)
        self.kinds.bias.data[KEEP] = 4.0  # Most words need no edit.

    def loss(self, pairs: Sequence[Pair]) -> Tensor:
        sentences = [tuple(pair.words) for pair in pairs]
        gold = [derive_tags(pair.words, pair.target) for pair in pairs]
        states, tags = self._decode(self._encode(sentences), gold), [*chain(*gold)]
        kinds, words = to_device([tag.kind for tag in tags], states.device), _words(sentences)
        loss = functional.cross_entropy(self._kind_logits(states, words), kinds, reduction="sum")
        for kind, head in ((KEEP_AND_ADD, self.inserted), (DELETE_AND_ADD, self.replacing)):
            if slots := [slot for slot, tag in enumerate(tags) if tag.kind == kind]:
                own = states[to_device(slots, states.device)]
                logits = self._phrase_logits(kind, own, [words[slot] for slot in slots])
                loss = loss + head.loss(logits, [tags[slot].phrase for slot in slots])
        return loss / len(tags)

    def tag(self, sentences: Sequence[Words]) -> Iterator[Tagging]:
        """Decode greedily, and propose each slot's best tag other than KEEP.

        The autoregressive decoder first assumes that all words are kept, and reads its own tags
        again until they stay the same. That gives the greedy result in a few parallel passes.
        """
        encoded, choices = self._encode(sentences), {}
        tags = [[Tag()] * len(states) for states in encoded]
        active = list(range(len(sentences)))
        while active:
            states = self._decode([encoded[n] for n in active], [tags[n] for n in active])
            flat, unsettled = self._choices(states, _words([sentences[n] for n in active])), []
            for n in active:
                choices[n] = [*islice(flat, len(tags[n]))]
                greedy = [max(slot).tag for slot in choices[n]]
                if self.decoder and greedy[:-1] != tags[n][:-1]:
                    unsettled.append(n)
                tags[n] = greedy
            active = unsettled
        for n in range(len(sentences)):
            best = (max(changes) for _, *changes in choices[n])
            edits = [tag.edit(slot, probability) for slot, (probability, tag) in enumerate(best)]
            yield Tagging(edits, [max(slot).probability for slot in choices[n][:-1]])

    def _encode(self, sentences: Sequence[Words]) -> list[Tensor]:
        """The state of a sentence's first special token serves for its end."""
        states = self.word_states(sentences, with_start=True)
        return [own.roll(-1, 0) for own in states.split([len(words) + 1 for words in sentences])]

    def _decode(self, encoded: list[Tensor], tags: Tags) -> Tensor:
        """Return the state of each slot, given the tags before it."""
        if not self.decoder:
            return torch.cat(encoded)
        earlier, device = [[Tag(), *own[:-1]] for own in tags], encoded[0].device
        kinds = pad_rows([[tag.kind for tag in own] for own in earlier], KEEP, device)
        classes = [[self.inserted.class_of(tag.phrase) for tag in own] for own in earlier]
        phrases = self.inserted.table[pad_rows(classes, 0, device)]
        decoded = self.decoder(pad_sequence(encoded, batch_first=True), kinds, phrases)
        return torch.cat([row[: len(own)] for row, own in zip(decoded, tags, strict=True)])

    def _kind_logits(self, states: Tensor, words: Sequence[str]) -> Tensor:
        """The end of a sentence cannot be deleted."""
        is_end = to_device([not word for word in words], states.device)
        deletes = to_device([Tag(kind).deletes for kind in KINDS], states.device)
        logits: Tensor = self.kinds(states).float()
        return logits.masked_fill(is_end[:, None] & deletes, -1e4)

    def _phrase_logits(self, kind: int, states: Tensor, words: Sequence[str]) -> Tensor:
        if kind == KEEP_AND_ADD:
            return self.inserted.logits(self.inserted.query(states))
        return self.replacing.logits(self.replacing.query(states), words)

    def _choices(self, states: Tensor, words: Sequence[str]) -> Iterator[list[_Choice]]:
        """Yield, for each slot, the best tag of each kind."""
        kinds = self._kind_logits(states, words).softmax(-1).tolist()
        inserted = self.inserted.best(self._phrase_logits(KEEP_AND_ADD, states, words))
        replacing = self.replacing.best(self._phrase_logits(DELETE_AND_ADD, states, words))
        for probabilities, *added in zip(kinds, inserted, replacing, strict=True):
            best = zip(KINDS, probabilities, [((), 1.0), ((), 1.0), *added], strict=True)
            yield [_Choice(p * q, Tag(kind, phrase)) for kind, p, (phrase, q) in best]


def _words(sentences: Sequence[Words]) -> list[str]:
    """Return the word of each slot. That of an end is empty."""
    return [word for words in sentences for word in (*words, "")]


def read_network(folder: Path) -> Network:
    config = LaserTaggerConfig.model_validate_json((folder / Network.config_file).read_bytes())
    return Network.read(folder, config, Subwords(read_tokenizer(folder), config.unknown))
