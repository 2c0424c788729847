"""Corrects as the paper does: the detector finds spans, and the corrector rewrites only those."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import prod, sqrt

from gecp.plugin import Attention, Explanation, Round, Sentence, TokenEdit
from gecp.plugin.text import tie_confidences
from gecp_engine import Chunk, ChunkTagger, Cost, Subwords, Words, shift_edits
from gecp_engine.decoding import Codec, Decoding, Rewriter, Source, find_fault
from gecp_esdesc.detector import LoadedDetector
from gecp_esdesc.marks import find_span, group_spans, marked_source
from gecp_esdesc.spans import Span, to_spans

_Flagged = tuple[int, Chunk[float]]
"""The index of a sentence, and one of its chunks with each word's probability of an error."""
_SpanEdit = tuple[_Flagged, Span, TokenEdit]
"""An edit whose indices count from the start of its span in that chunk."""


def shared_cost(subwords: Subwords, codec: Codec) -> Cost:
    """Measure a word by the network that splits it into more subwords."""
    return lambda word: max(subwords.cost(word), codec.vocabulary.cost(word))


class SpanPredictor:
    """An edit's confidence combines the probabilities of the detector and of the corrector.

    A corrector with context has learned to reject spans, so it also gets those below the threshold,
    and the confidence is the geometric mean. Otherwise it is the lower of the two.
    """

    def __init__(self, detector: LoadedDetector, corrector: Rewriter, spaced: bool) -> None:
        self._detector, self._corrector, self._spaced = detector, corrector, spaced
        cost = shared_cost(detector.subwords, corrector.codec)
        limit = min(detector.limit, corrector.codec.limit)
        self._tagger = ChunkTagger(self._detect_batch, cost, limit, detector.batching)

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
        return [[p for chunk in row for p in chunk.tags] for row in self._chunks(sentences)]

    def forget(self) -> None:
        self._tagger.cache.clear()
        self._corrector.forget()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        return [[max(p, 1 - p) for p in row] for row in self.detect(sentences)]

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        config, (flagged, cutoff) = self._corrector.codec.config, self._flag(sentences, threshold)
        corrections = self._by_span(flagged, cutoff) if config.marks else self._by_chunk(flagged)
        edits: list[list[TokenEdit]] = [[] for _ in sentences]
        for (number, chunk), (start, end), edit in corrections:
            both = edit.confidence, max(chunk.tags[start:end])
            edit = replace(edit, confidence=sqrt(prod(both)) if config.context else min(both))
            edits[number] += shift_edits([edit], chunk.start + start)
        rows = zip(sentences, edits, strict=True)
        tied = (tie_confidences(sentence.words, row, self._spaced) for sentence, row in rows)
        return [[edit for edit in row if edit.confidence >= threshold] for row in tied]

    def explain(self, sentence: Sentence, threshold: float) -> Explanation:
        """Show the attention for the rewritten spans, as in the paper's Figure 2."""
        corrector, (flagged, cutoff) = self._corrector, self._flag([sentence], threshold)
        if corrector.codec.config.marks:
            maps = [
                self._span_attention(*request[1:]) for request in self._requests(flagged, cutoff)
            ]
        else:
            maps = [corrector.attention(corrector.codec.encode_source(c.words)) for _, c in flagged]
        (edits,) = self.predict([sentence], threshold)
        return Explanation((Round(sentence.words, tuple(edits)),), tuple(maps))

    def _span_attention(self, spans: Sequence[Span], source: Source) -> Attention:
        """Leave out the text between the spans, which the decoder reads without choosing it."""
        whole, ((best,),) = self._corrector.attention(source), self._corrector.generate([source])
        found = (find_span(self._corrector.codec, best.ids, n) for n in range(len(spans)))
        rows = [row for start, end in filter(None, found) for row in range(start - 1, end + 1)]
        output, weights = (
            tuple(whole.output[n] for n in rows),
            tuple(whole.weights[n] for n in rows),
        )
        return Attention(whole.source, output, weights)

    def _flag(
        self, sentences: Sequence[Sentence], threshold: float
    ) -> tuple[list[_Flagged], float]:
        """Return the chunks that go to the corrector, and the probability that marks a word."""
        has_context, chunked = (
            self._corrector.codec.config.context,
            enumerate(self._chunks(sentences)),
        )
        cutoff = min(threshold, self._detector.cutoff) if has_context else threshold
        return [(n, c) for n, chunks in chunked for c in chunks if max(c.tags) >= cutoff], cutoff

    def _requests(
        self, flagged: Sequence[_Flagged], cutoff: float
    ) -> Iterator[tuple[_Flagged, Sequence[Span], Source]]:
        """Mark the spans of words whose probability of an error reaches the cutoff."""
        codec = self._corrector.codec
        for number, chunk in flagged:
            detected = to_spans(i for i, p in enumerate(chunk.tags) if p >= cutoff)
            for spans in group_spans(codec, detected):
                yield (number, chunk), spans, marked_source(codec, chunk.words, spans)

    def _by_span(self, flagged: Sequence[_Flagged], cutoff: float) -> Iterator[_SpanEdit]:
        """Rewrite the marked spans."""
        corrector, codec = self._corrector, self._corrector.codec
        requests = [*self._requests(flagged, cutoff)]
        outputs = corrector.generate([source for _, _, source in requests])
        for (place, spans, source), (best,) in zip(requests, outputs, strict=True):
            if find_fault(best.ids, source.unchanged) == "looping":
                self.faults["looping"] += 1
                continue
            ranges = [find_span(codec, best.ids, number) for number in range(len(spans))]
            self.faults["malformed"] += None in ranges
            words = place[1].words
            for (start, end), written in zip(spans, ranges, strict=True):
                edits = corrector.extract(words[start:end], best, *written).edits if written else []
                if any(edit.end - edit.start == len(words) and not edit.words for edit in edits):
                    self.faults["empty"] += 1
                else:
                    yield from ((place, (start, end), edit) for edit in edits)

    def _by_chunk(self, flagged: Sequence[_Flagged]) -> Iterator[_SpanEdit]:
        """Rewrite each flagged chunk whole, which is the gating variant of the paper's Table 3."""
        sentences = [Sentence(" ".join(chunk.words), chunk.words) for _, chunk in flagged]
        for place, edits in zip(flagged, self._corrector.predict(sentences, 0), strict=True):
            yield from ((place, (0, len(place[1].words)), edit) for edit in edits)

    def _chunks(self, sentences: Sequence[Sentence]) -> list[list[Chunk[float]]]:
        return self._tagger.tag((s.words for s in sentences), self.decoding.batch_size)

    def _detect_batch(self, batch: Sequence[Words]) -> list[list[float]]:
        flat = iter(self._detector.detect(batch))
        return [[*islice(flat, len(words))] for words in batch]
