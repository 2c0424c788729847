"""GECToR's rounds of tagging. The threshold is its minimum error probability."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gecp.plugin import Sentence, TokenEdit, Toolkit
from gecp_engine import Engine, SentenceCache, split_into_chunks
from gecp_gector.labels import KEEP, MERGES
from gecp_gector.network import Network
from gecp_torch import Inference

Words = tuple[str, ...]


class _Tag(NamedTuple):
    label: str
    probability: float
    confidence: float
    """The lower of that probability and the sentence's of having an error."""


class _Draft(NamedTuple):
    words: Words
    doubts: tuple[float, ...]
    """For each word, the least confidence of a change at it or beside it."""


class GectorPredictor:
    def __init__(self, network: Network, toolkit: Toolkit, engine: Engine) -> None:
        self._network, self._toolkit = network, toolkit
        self._inference = Inference(network, engine)
        self._memory: SentenceCache[Words, list[_Tag]] = SentenceCache()

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        histories = [[_Draft(s.words, (1.0,) * len(s.words))] for s in sentences]
        active = histories
        for _ in range(self._network.description.rounds):
            for history, tags in zip(
                active, self._tags([h[-1].words for h in active]), strict=True
            ):
                history.append(self._revised(history[-1], tags, threshold))
            active = [h for h in active if all(h[-1].words != old.words for old in h[:-1])]
        return [self._edits(history[0].words, history[-1]) for history in histories]

    def forget(self) -> None:
        self._memory = SentenceCache()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        found = self._tags([sentence.words for sentence in sentences])
        return [[tag.probability for tag in tags[1:]] for tags in found]

    def _revised(self, draft: _Draft, tags: Sequence[_Tag], threshold: float) -> _Draft:
        words: list[str] = []
        doubts: list[float] = []
        glue, carried = None, 1.0
        for word, doubt, tag in zip(("", *draft.words), (1.0, *draft.doubts), tags, strict=True):
            label = tag.label if tag.confidence >= threshold else KEEP
            new = self._network.labels.apply(label, word)
            doubt = min(doubt, carried, 1.0 if label == KEEP else tag.confidence)
            carried = 1.0 if new else doubt
            if glue is not None and new and words:
                new[0], doubt = words.pop() + glue + new[0], min(doubt, doubts.pop())
            glue = MERGES.get(label, None if new else glue)
            words += new
            doubts += [doubt] * len(new)
        return _Draft(tuple(words), (*doubts[:-1], min(doubts[-1], carried))) if words else draft

    def _edits(self, source: Words, draft: _Draft) -> list[TokenEdit]:
        edits, shift = [], 0
        for edit in self._toolkit.aligner.align(source, draft.words):
            start = min(edit.start + shift, len(draft.words) - 1)
            own = min(draft.doubts[start : start + max(len(edit.words), 1)])
            edits.append(replace(edit, confidence=own if own < 1 else min(draft.doubts)))
            shift += len(edit.words) - (edit.end - edit.start)
        return edits

    def _tags(self, sentences: Sequence[Words]) -> list[list[_Tag]]:
        """A long sentence is read in parts, where GECToR would cut it off."""
        network = self._network
        split = [
            [s[a:b] for a, b in split_into_chunks(s, network.cost, network.limit)] or [s]
            for s in sentences
        ]
        read = iter(
            self._memory.get_or_compute([part for own in split for part in own], self._read)
        )
        return [[tag for n in range(len(own)) for tag in next(read)[bool(n) :]] for own in split]

    def _read(self, texts: Sequence[Words]) -> list[list[_Tag]]:
        network, own = self._network, self._network.description

        def tag(batch: Sequence[int]) -> list[list[_Tag]]:
            sizes, found = [len(texts[n]) + 1 for n in batch], []
            with self._inference.running():
                labels, detections = (
                    logits.softmax(-1) for logits in network([texts[n] for n in batch])
                )
                biased = labels.clone()
                biased[:, network.labels.index[KEEP]] += own.keep_bias
                best = biased.argmax(-1, keepdim=True)
                columns = best, labels.gather(1, best), detections[:, own.incorrect, None]
            for ids, chances, errors in zip(*(c[:, 0].split(sizes) for c in columns), strict=True):
                pairs, error = zip(ids.tolist(), chances.tolist(), strict=True), errors.max().item()
                found.append([_Tag(own.labels[n], p, min(p, error)) for n, p in pairs])
            return found

        return self._inference.batching().map(tag, [sum(map(network.cost, t)) + 1 for t in texts])
