"""GECToR's rounds of tagging. The threshold is GECToR's minimum error probability."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gecp.plugin import Aligner, Sentence, TokenEdit, Toolkit
from gecp_engine import ChunkTagger, Words, read_config, run_rounds
from gecp_gector.config import read_files, text_limit
from gecp_gector.heads import load_heads
from gecp_gector.labels import KEEP, MERGES, Labels


class _Tag(NamedTuple):
    label: str
    probability: float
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
        self._config, self._aligner = config, toolkit.aligner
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
        columns = best, labels[np.arange(len(best)), best], detections[:, config.incorrect]
        ends, tags = [*accumulate(len(words) + 1 for words in batch)][:-1], []
        for ids, values, errors in zip(*(np.split(c, ends) for c in columns), strict=True):
            pairs, error = zip(ids.tolist(), values.tolist(), strict=True), errors.max().item()
            tags.append([_Tag(config.labels[n], p, min(p, error)) for n, p in pairs])
        return tags
