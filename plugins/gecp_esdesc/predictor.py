"""Detects spans, and sends only the sentences that have any to the corrector."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from gecp.plugin import Sentence, TokenEdit
from gecp.plugin.text import tie_confidences
from gecp_engine import Cost, SentenceCache, shift_edits, split_into_chunks
from gecp_engine.decoding import Codec, Decoding, Rewriter, find_fault
from gecp_esdesc.detector import OpenDetector
from gecp_esdesc.marks import find_span, in_groups, marked_source
from gecp_esdesc.reader import Reader
from gecp_esdesc.spans import Span, runs

Words = tuple[str, ...]


class _Part(NamedTuple):
    """As much of a sentence as both networks can read."""

    sentence: int
    start: int
    words: Words
    chances: list[float]
    """That each word is erroneous."""


def shared_limit(detector: Reader, codec: Codec) -> tuple[Cost, int]:
    """What a word costs, and the most that both networks can read."""
    return (
        lambda word: max(detector.subwords.cost(word), codec.vocabulary.cost(word)),
        min(detector.limit, codec.limit),
    )


class SpanPredictor:
    """An edit's confidence is the lower of the detector's and the corrector's."""

    def __init__(self, detector: OpenDetector, corrector: Rewriter, spaced: bool) -> None:
        self._spaced = spaced
        self._detector = detector
        self._corrector = corrector
        self._memory: SentenceCache[Words, list[float]] = SentenceCache()

    @property
    def decoding(self) -> Decoding:
        return self._corrector.decoding

    @decoding.setter
    def decoding(self, decoding: Decoding) -> None:
        self._corrector.decoding = decoding

    @property
    def faults(self) -> Counter[str]:
        return self._corrector.faults

    def detect(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        found: list[list[float]] = [[] for _ in sentences]
        for part in self._parts(sentences):
            found[part.sentence] += part.chances
        return found

    def forget(self) -> None:
        self._memory = SentenceCache()
        self._corrector.forget()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        return [[max(p, 1 - p) for p in chances] for chances in self.detect(sentences)]

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        flagged = [part for part in self._parts(sentences) if max(part.chances) >= threshold]
        has_marks = self._corrector.codec.description.marks
        found = self._by_span(flagged, threshold) if has_marks else self._whole(flagged)
        edits: list[list[TokenEdit]] = [[] for _ in sentences]
        for part, (start, end), edit in found:
            confidence = min(edit.confidence, max(part.chances[start:end]))
            placed = shift_edits([replace(edit, confidence=confidence)], part.start + start)
            edits[part.sentence] += placed
        return [
            [
                edit
                for edit in tie_confidences(s.words, own, self._spaced)
                if edit.confidence >= threshold
            ]
            for s, own in zip(sentences, edits, strict=True)
        ]

    def _by_span(
        self, flagged: Sequence[_Part], threshold: float
    ) -> Iterator[tuple[_Part, Span, TokenEdit]]:
        """Each edit, counted from the start of its span."""
        corrector, codec = self._corrector, self._corrector.codec
        asked = [
            (part, spans)
            for part in flagged
            for spans in in_groups(
                codec, runs(i for i, p in enumerate(part.chances) if p >= threshold)
            )
        ]
        sources = [marked_source(codec, part.words, spans) for part, spans in asked]
        outputs = corrector.generate(sources)
        for (part, spans), source, (best,) in zip(asked, sources, outputs, strict=True):
            places = [find_span(codec, best.ids, number) for number in range(len(spans))]
            if find_fault(best.ids, source.unchanged) == "looping":
                self.faults["looping"] += 1
                continue
            self.faults["malformed"] += None in places
            for (start, end), place in zip(spans, places, strict=True):
                found = corrector.read(part.words[start:end], best, *place).edits if place else []
                if any(e.end - e.start == len(part.words) and not e.words for e in found):
                    self.faults["empty"] += 1
                else:
                    yield from ((part, (start, end), edit) for edit in found)

    def _whole(self, flagged: Sequence[_Part]) -> Iterator[tuple[_Part, Span, TokenEdit]]:
        """The gating variant of the paper's Table 3."""
        sentences = [Sentence(" ".join(part.words), part.words) for part in flagged]
        for part, edits in zip(flagged, self._corrector.predict(sentences, 0), strict=True):
            yield from ((part, (0, len(part.words)), edit) for edit in edits)

    def _parts(self, sentences: Sequence[Sentence]) -> list[_Part]:
        cost, limit = shared_limit(self._detector.reader, self._corrector.codec)
        found = [
            (number, start, sentence.words[start:end])
            for number, sentence in enumerate(sentences)
            for start, end in split_into_chunks(sentence.words, cost, limit)
        ]
        chances = self._memory.get_or_compute([words for _, _, words in found], self._tag)
        return [_Part(*part, own) for part, own in zip(found, chances, strict=True)]

    def _tag(self, texts: list[Words]) -> list[list[float]]:
        detector = self._detector

        def tag(batch: Sequence[int]) -> list[list[float]]:
            chances = iter(detector.chances([texts[i] for i in batch]))
            return [list(islice(chances, len(texts[i]))) for i in batch]

        lengths = [sum(map(detector.reader.subwords.cost, words)) for words in texts]
        return detector.batching.map(tag, lengths, self.decoding.batch_size)
