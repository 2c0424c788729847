"""GECToR's rounds of tagging. The threshold is GECToR's minimum error probability."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gecp.plugin import Aligner, Explanation, Round, Sentence, TokenEdit, Toolkit
from gecp_engine import ChunkTagger, Words, read_config, run_rounds
from gecp_gector.config import read_files, text_limit
from gecp_gector.heads import load_heads
from gecp_gector.labels import KEEP, MERGES, UNKNOWN, Labels


class _Tag(NamedTuple):
    label: str
    probability: float
    """The probability of the word's likeliest label, whatever the keep bias is."""
    confidence: float
    """The lower of the label's probability and the sentence's probability of having an error."""


class _Draft:
    """A sentence that GECToR's labels revise. Unlike an edit, a label can merge two words."""

    def __init__(self, words: Words, labels: Labels, threshold: float) -> None:
        self.words, self._history = words, [words]
        self._labels, self._threshold = labels, threshold
        self._confidences = [1.0] * len(words)
        """For each word, the lowest confidence of a change at it or beside it."""

    def revise(self, tags: Sequence[_Tag]) -> bool:
        words: list[str] = []
        confidences: list[float] = []
        glue, carried = None, 1.0
        for word, lowest, tag in zip(("", *self.words), (1, *self._confidences), tags, strict=True):
            label = tag.label if tag.confidence >= self._threshold else KEEP
            new = self._labels.apply(label, word)
            lowest = min(lowest, carried, 1.0 if label == KEEP else tag.confidence)
            carried = 1.0 if new else lowest
            if glue is not None and new and words:
                new[0], lowest = words.pop() + glue + new[0], min(lowest, confidences.pop())
            glue = MERGES.get(label, None if new else glue)
            words += new
            confidences += [lowest] * len(new)
        if words:
            confidences[-1] = min(confidences[-1], carried)
            self.words, self._confidences = tuple(words), confidences
        self._history.append(self.words)
        return self.words not in self._history[:-1]

    def edits(self, aligner: Aligner) -> list[TokenEdit]:
        edits, shift = [], 0
        for edit in aligner.align(self._history[0], self.words):
            start = min(edit.start + shift, len(self.words) - 1)
            lowest = min(self._confidences[start : start + max(len(edit.words), 1)])
            edits.append(replace(edit, confidence=lowest if lowest < 1 else min(self._confidences)))
            shift += len(edit.words) - (edit.end - edit.start)
        return edits


class GectorPredictor:
    def __init__(self, folder: Path, toolkit: Toolkit, engine: str) -> None:
        config, subwords = read_files(folder)
        self._config, self._aligner, self._knows = config, toolkit.aligner, subwords.knows
        self._labels = Labels(config.labels, config.verbs, toolkit.language)
        self._heads = load_heads(folder, subwords, engine)
        limit = text_limit(config, subwords, read_config(folder))
        self._tagger = ChunkTagger(self._tag_batch, subwords.cost, limit, self._heads.batching)

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        drafts = [_Draft(s.words, self._labels, threshold) for s in sentences]
        rounds = self._config.rounds
        nonempty = [draft for draft in drafts if draft.words]
        run_rounds(nonempty, lambda active: self._tags([*active.values()]), rounds)
        return [draft.edits(self._aligner) for draft in drafts]

    def explain(self, sentence: Sentence, threshold: float) -> Explanation:
        rounds: list[Round] = []

        def record(active: dict[int, Words]) -> list[list[_Tag]]:
            (tags,) = self._tags([words := active[0]])
            edits = [
                TokenEdit(max(slot - 1, 0), slot, (*self._labels.apply(label, word),), label, p)
                for slot, (word, (label, _, p)) in enumerate(zip(("", *words), tags, strict=True))
                if label not in (KEEP, UNKNOWN)
            ]
            rounds.append(Round.at(threshold, words, edits))
            return [tags]

        run_rounds([_Draft(sentence.words, self._labels, threshold)], record, self._config.rounds)
        return Explanation(tuple(rounds))

    def forget(self) -> None:
        self._tagger.cache.clear()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        tagged = self._tags([sentence.words for sentence in sentences])
        return [[tag.probability for tag in tags[1:]] for tags in tagged]

    def _tags(self, sentences: Sequence[Words]) -> list[list[_Tag]]:
        """Tag each sentence's start and words. GECToR would cut a long sentence off, but here it
        is read in chunks, and only the first chunk's start counts."""
        tagged = self._tagger.tag(sentences)
        return [[tag for c in chunks for tag in c.tags[bool(c.start) :]] for chunks in tagged]

    def _tag_batch(self, batch: Sequence[Words]) -> list[list[_Tag]]:
        config, (labels, detections) = self._config, self._heads.run(batch)
        is_keep = np.arange(labels.shape[1]) == self._labels.index[KEEP]
        best = (labels + np.float32(config.keep_bias) * is_keep).argmax(1)
        if not config.imported:  # A word that the backbone cannot read is left alone.
            is_read = [not word or self._knows(word) for words in batch for word in ("", *words)]
            best = np.where(is_read, best, self._labels.index[KEEP])
        chosen = labels[np.arange(len(best)), best]
        columns = best, labels.max(1), chosen, detections[:, config.incorrect]
        ends, tags = [*accumulate(len(words) + 1 for words in batch)][:-1], []
        for *parts, errors in zip(*(np.split(c, ends) for c in columns), strict=True):
            rows, error = zip(*(part.tolist() for part in parts), strict=True), errors.max().item()
            tags.append([_Tag(config.labels[n], top, min(p, error)) for n, top, p in rows])
        return tags
