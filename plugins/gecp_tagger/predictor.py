"""Corrects in rounds: tag, apply the confident tags, and tag the changed sentences again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch

from gecp.plugin import Sentence, TokenEdit
from gecp_tagger.parts import Parts
from gecp_tagger.tags import DELETE, KEEP, REPLACE, SWAP
from gecp_torch import machine
from gecp_torch.backbone import slot_states
from gecp_torch.batching import by_length
from gecp_torch.memory import Memory

MIN_CONFIDENCE = 0.05  # below it no word is looked for, whatever the threshold

Words = tuple[str, ...]


class Proposal(NamedTuple):
    """The likeliest change of `words[start:end]`."""

    start: int
    end: int
    words: Words
    confidence: float


class _Draft:
    """A sentence during the rounds. Each word remembers the source word that it stands by."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.origins = list(range(len(words)))
        self.confidences: dict[int, float] = {}
        self._past = {words}
        self._inserted: set[tuple[int, Words]] = set()

    def revise(self, proposals: Sequence[Proposal]) -> bool:
        """Apply proposals, unless they empty the sentence or lead back to an earlier draft."""
        words, origins, confidences = list(self.words), list(self.origins), dict(self.confidences)
        limit = len(words)
        for start, end, new, confidence in sorted(proposals, reverse=True):
            if end > limit:  # a swap with a word that has just been changed
                continue
            near = self.origins[start:end] or [self.origins[max(start - 1, 0)]]
            if start == end:
                if (near[0], new) in self._inserted:  # the same doubt again, and no second word
                    continue
                self._inserted.add((near[0], new))
            words[start:end], origins[start:end] = new, near[:1] * len(new)
            confidences |= {i: min(confidence, confidences.get(i, 1.0)) for i in near}
            limit = start
        if not words or tuple(words) in self._past:
            return False
        self.words, self.origins, self.confidences = tuple(words), origins, confidences
        self._past.add(self.words)
        return True

    def confidence(self, edit: TokenEdit) -> float:
        """That of the least confident step in the edit, or else beside it."""
        for span in (range(edit.start, edit.end), range(edit.start - 1, edit.end + 1)):
            if found := [self.confidences[i] for i in span if i in self.confidences]:
                return min(found)
        return min(self.confidences.values())


class TaggerPredictor:
    def __init__(self, parts: Parts, precision: machine.Precision) -> None:
        self._parts = parts
        self._precision = precision
        self._memory: Memory[Words, list[Proposal]] = Memory()
        parts.network.to(machine.device()).eval()

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        drafts = [_Draft(sentence.words) for sentence in sentences]
        active = drafts
        for _ in range(self._parts.description.rounds):
            proposed = self._memory.recall([draft.words for draft in active], self._propose)
            active = [
                draft
                for draft, proposals in zip(active, proposed, strict=True)
                if draft.revise([p for p in proposals if p.confidence >= threshold])
            ]
        align = self._parts.tags.toolkit.aligner.align
        return [
            [replace(e, confidence=draft.confidence(e)) for e in align(sentence.words, draft.words)]
            for sentence, draft in zip(sentences, drafts, strict=True)
        ]

    def _propose(self, sentences: Sequence[Words]) -> list[list[Proposal]]:
        fresh: dict[Words, list[Proposal]] = {words: [] for words in sentences}
        pieces = [(words, w) for words in fresh for w in self._parts.windows(len(words))]
        texts = [words[window.start : window.end] for words, window in pieces]
        encoded = [self._parts.subwords.encode(text) for text in texts]
        for batch in by_length([len(ids) for ids, _ in encoded], machine.pass_tokens()):
            with torch.inference_mode(), machine.autocast(self._precision):
                found = list(self._tag([texts[i] for i in batch], [encoded[i] for i in batch]))
            for row, proposal in found:
                words, window = pieces[batch[row]]
                start, end = proposal.start + window.start, proposal.end + window.start
                owner = start if start < end else max(start - 1, 0)
                if window.first <= owner < window.last:
                    fresh[words].append(proposal._replace(start=start, end=end))
        return list(fresh.values())

    def _tag(
        self, texts: Sequence[Words], encoded: Sequence[tuple[list[int], list[int]]]
    ) -> Iterator[tuple[int, Proposal]]:
        """The proposals of one batch, each with its sentence's row."""
        network, vocabulary = self._parts.network, self._parts.vocabulary
        states = slot_states(network.encoder, *zip(*encoded, strict=True))
        slots = [(row, i) for row, words in enumerate(texts) for i in range(-1, len(words))]

        inserts = network.inserts(states)[:, 0].float().sigmoid()
        likely = (inserts >= MIN_CONFIDENCE).nonzero()[:, 0]
        chances, choices = network.insertion_logits(states[likely]).softmax(-1).max(-1)
        chances = chances * inserts[likely]
        for slot, chance, choice in zip(
            *(t.tolist() for t in (likely, chances, choices)), strict=True
        ):
            row, i = slots[slot]
            yield row, Proposal(i + 1, i + 1, (vocabulary.words[choice],), chance)

        operations = self._parts.operations(states, texts).exp()
        doubtful = [
            slot
            for slot in (operations[:, KEEP] <= 1 - MIN_CONFIDENCE).nonzero()[:, 0].tolist()
            if slots[slot][1] >= 0
        ]
        if not doubtful:
            return
        old = [texts[row][i] for row, i in map(slots.__getitem__, doubtful)]
        logits = network.replacement_logits(states[doubtful], vocabulary.distances(old))
        chances, choices = logits.softmax(-1).max(-1)
        for slot, word, odds, chance, choice in zip(
            doubtful,
            old,
            operations[doubtful].tolist(),
            chances.tolist(),
            choices.tolist(),
            strict=True,
        ):
            row, i = slots[slot]
            if not self._parts.subwords.knows(word):
                continue  # the encoder cannot read it, so it cannot judge it
            outcomes = {
                (form,): sum(odds[o] for o in ops)
                for form, ops in self._parts.tags.forms(word).items()
            }
            new = (vocabulary.words[choice],)
            outcomes[new] = outcomes.get(new, 0.0) + odds[REPLACE] * chance
            options = [Proposal(i, i + 1, words, p) for words, p in outcomes.items()]
            options.append(Proposal(i, i + 1, (), odds[DELETE]))
            if i + 1 < len(texts[row]):
                options.append(Proposal(i, i + 2, (texts[row][i + 1], word), odds[SWAP]))
            yield row, max(options, key=lambda option: option.confidence)
