"""Corrects in rounds: tag, apply the confident tags, and tag the changed sentences again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import numpy as np

from gecp.plugin import Sentence, TokenEdit
from gecp_engine import SentenceCache
from gecp_tagger.heads import GraphHeads, Heads, Slots
from gecp_tagger.parts import Parts, Window
from gecp_tagger.proposals import Proposal, Words, confident, propose
from gecp_tagger.rereading import Rereader

Result = TypeVar("Result")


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
    def __init__(self, parts: Parts, heads: Heads, rereading: GraphHeads | None = None) -> None:
        """With `rereading`, later rounds encode only the words near an edit."""
        self._parts = parts
        self._heads = heads
        self._rereading = rereading
        self._memory: SentenceCache[Words, list[Proposal]] = SentenceCache()

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        parts, heads = self._parts, self._rereading
        drafts = {sentence.words: _Draft(sentence.words) for sentence in sentences}
        rest = [*drafts.values()]
        if heads:
            short = [draft for draft in rest if len(draft.words) <= parts.window_size]
            rest = [draft for draft in rest if len(draft.words) > parts.window_size]
            heads.batching.map(
                lambda batch: self._rounds(
                    [short[i] for i in batch], Rereader(parts, heads, threshold), threshold
                ),
                [self._length(draft.words) for draft in short],
            )
        self._rounds(
            rest, lambda own: self._memory.get_or_compute([*own.values()], self._propose), threshold
        )
        align = parts.tags.toolkit.aligner.align
        edits = {
            words: [replace(e, confidence=draft.confidence(e)) for e in align(words, draft.words)]
            for words, draft in drafts.items()
        }
        return [list(edits[sentence.words]) for sentence in sentences]

    def forget(self) -> None:
        self._memory = SentenceCache()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Of each word's likeliest tag: its operation, and whether a word follows it."""

        def read(texts: Sequence[Words]) -> list[list[float]]:
            _, inserts, operations = self._slots(texts)
            chances = iter((operations.max(1) * np.maximum(inserts, 1 - inserts)).tolist())
            return [[*islice(chances, 1 + len(words))][1:] for words in texts]

        found: list[list[float]] = [[] for _ in sentences]
        for number, window, own in self._by_window([s.words for s in sentences], read):
            found[number] += own[window.first - window.start : window.last - window.start]
        return found

    def _rounds(
        self,
        drafts: list[_Draft],
        ask: Callable[[dict[int, Words]], list[list[Proposal]]],
        threshold: float,
    ) -> list[_Draft]:
        active, spaced = list(range(len(drafts))), self._parts.tags.toolkit.language.spaced
        for _ in range(self._parts.description.rounds):
            proposed = ask({n: drafts[n].words for n in active}) if active else []
            active = [
                n
                for n, proposals in zip(active, proposed, strict=True)
                if drafts[n].revise(confident(drafts[n].words, proposals, threshold, spaced))
            ]
        return drafts

    def _length(self, words: Words) -> int:
        return 2 + sum(map(self._parts.subwords.cost, words))

    def _by_window(
        self, sentences: Sequence[Words], read: Callable[[Sequence[Words]], list[Result]]
    ) -> Iterator[tuple[int, Window, Result]]:
        """What `read` gives for each window of each sentence, after that sentence's number."""
        windows = [(n, w) for n, s in enumerate(sentences) for w in self._parts.windows(len(s))]
        texts = [sentences[number][window.start : window.end] for number, window in windows]
        found = self._heads.batching.map(
            lambda batch: read([texts[i] for i in batch]), [*map(self._length, texts)]
        )
        return ((*window, own) for window, own in zip(windows, found, strict=True))

    def _propose(self, sentences: Sequence[Words]) -> list[list[Proposal]]:
        def read(texts: Sequence[Words]) -> list[list[Proposal]]:
            places = [(row, i) for row, words in enumerate(texts) for i in range(-1, len(words))]
            return propose(self._parts, self._heads, texts, places, self._slots(texts))

        found: list[list[Proposal]] = [[] for _ in sentences]
        for number, window, proposals in self._by_window(sentences, read):
            for proposal in proposals:
                start, end = proposal.start + window.start, proposal.end + window.start
                owner = start if start < end else max(start - 1, 0)
                if window.first <= owner < window.last:
                    found[number].append(proposal._replace(start=start, end=end))
        return found

    def _slots(self, texts: Sequence[Words]) -> Slots:
        ids, starts = zip(*map(self._parts.subwords.encode, texts), strict=True)
        rivalry = self._parts.rivalry([word for words in texts for word in ("", *words)])
        return self._heads.slots(ids, starts, *rivalry)
