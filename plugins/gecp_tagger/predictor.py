"""Corrects in rounds: tag, apply the confident tags, and tag the changed sentences again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import numpy as np

from gecp.plugin import Explanation, Sentence, TokenEdit
from gecp_engine import Draft, SentenceCache, Words, record_rounds, run_rounds
from gecp_tagger.codec import TaggerCodec, Window
from gecp_tagger.gaps import Tag, propose_and_fill
from gecp_tagger.heads import GraphHeads, Heads, Slots
from gecp_tagger.incremental import IncrementalTagger
from gecp_tagger.proposals import propose_everywhere, select_confident, without_overlap

Result = TypeVar("Result")


class TaggerPredictor:
    def __init__(
        self, codec: TaggerCodec, heads: Heads, incremental: GraphHeads | None = None
    ) -> None:
        """With `incremental` heads, later rounds encode only the words near an edit."""
        self._codec, self._toolkit = codec, codec.tags.toolkit
        self._heads, self._incremental = heads, incremental
        self._cache: SentenceCache[Words, list[TokenEdit]] = SentenceCache()

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        distinct = dict.fromkeys(sentence.words for sentence in sentences)
        if self._incremental:
            edits = self._correct_by_window([*distinct], self._incremental, threshold)
        else:
            drafts = self._correct([*map(Draft, distinct)], self._propose_with_cache, threshold)
            edits = dict(
                zip(distinct, (d.edits(self._toolkit.aligner) for d in drafts), strict=True)
            )
        return [list(edits[sentence.words]) for sentence in sentences]

    def explain(self, sentence: Sentence, threshold: float) -> Explanation:
        spaced = self._toolkit.language.spaced
        rounds = record_rounds(
            sentence.words,
            lambda words: propose_and_fill({0: words}, self._propose_with_cache, threshold)[0],
            lambda words, edits: select_confident(words, edits, threshold, spaced),
            self._codec.config.rounds,
        )
        return Explanation(rounds)

    def forget(self) -> None:
        self._cache.clear()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Return the probability of each word's likeliest tag, which is its operation together
        with whether a word is inserted after it."""

        def read(texts: Sequence[Words]) -> list[list[float]]:
            _, inserts, operations, _ = self._slots(texts)
            flat = iter((operations.max(1) * np.maximum(inserts, 1 - inserts)).tolist())
            return [[*islice(flat, 1 + len(words))][1:] for words in texts]

        results: list[list[float]] = [[] for _ in sentences]
        for number, window, result in self._by_window([s.words for s in sentences], read):
            results[number] += result[window.first - window.start : window.last - window.start]
        return results

    def _correct_by_window(
        self, sentences: Sequence[Words], heads: GraphHeads, threshold: float
    ) -> dict[Words, list[TokenEdit]]:
        """Each window goes through all the rounds by itself, so a long sentence is not read whole
        again for every edit."""

        def correct(texts: Sequence[Words]) -> list[list[TokenEdit]]:
            tagger = IncrementalTagger(self._codec, heads, threshold)
            drafts = self._correct([*map(Draft, texts)], tagger, threshold)
            return [draft.edits(self._toolkit.aligner) for draft in drafts]

        merged = map(without_overlap, self._in_windows(sentences, correct))
        return dict(zip(sentences, merged, strict=True))

    def _correct(
        self,
        drafts: list[Draft],
        tag: Tag,
        threshold: float,
    ) -> list[Draft]:
        def select(active: dict[int, Words]) -> Iterator[list[TokenEdit]]:
            proposed = propose_and_fill(active, tag, threshold)
            for words, proposals in zip(active.values(), proposed, strict=True):
                yield select_confident(words, proposals, threshold, self._toolkit.language.spaced)

        run_rounds(drafts, select, self._codec.config.rounds)
        return drafts

    def _by_window(
        self, sentences: Sequence[Words], read: Callable[[Sequence[Words]], list[Result]]
    ) -> Iterator[tuple[int, Window, Result]]:
        """Yield each window of each sentence, with the sentence's index and the result of
        `read`."""
        windows = [(n, w) for n, s in enumerate(sentences) for w in self._codec.windows(len(s))]
        texts = [sentences[number][window.start : window.end] for number, window in windows]
        lengths = [*map(self._codec.subwords.length, texts)]
        results = self._heads.batching.map(lambda batch: read([texts[i] for i in batch]), lengths)
        return ((*window, result) for window, result in zip(windows, results, strict=True))

    def _propose_with_cache(self, active: dict[int, Words]) -> list[list[TokenEdit]]:
        return self._cache.get_or_compute([*active.values()], self._propose)

    def _propose(self, sentences: Sequence[Words]) -> list[list[TokenEdit]]:
        def read(texts: Sequence[Words]) -> list[list[TokenEdit]]:
            return propose_everywhere(self._codec, self._heads.words, texts, self._slots(texts))

        return self._in_windows(sentences, read)

    def _in_windows(
        self, sentences: Sequence[Words], read: Callable[[Sequence[Words]], list[list[TokenEdit]]]
    ) -> list[list[TokenEdit]]:
        """Return each sentence's edits, taking each from the window that tags its word."""
        results: list[list[TokenEdit]] = [[] for _ in sentences]
        for number, window, proposals in self._by_window(sentences, read):
            for proposal in proposals:
                start, end = proposal.start + window.start, proposal.end + window.start
                owner = start if start < end else max(start - 1, 0)
                if window.first <= owner < window.last:
                    results[number].append(replace(proposal, start=start, end=end))
        return results

    def _slots(self, texts: Sequence[Words]) -> Slots:
        features = self._codec.slot_features([word for words in texts for word in ("", *words)])
        return self._heads.slots(texts, *features)
