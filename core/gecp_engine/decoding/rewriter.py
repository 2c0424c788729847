"""Corrects by writing each sentence anew, and reading the result as edits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from gecp.correction.nbest import NBest, combine_nbest
from gecp.plugin import Sentence, TokenEdit, Toolkit
from gecp_engine.chunking import shift_edits, split_into_chunks
from gecp_engine.decoding.aggressive import aggressive_decode
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.extraction import Extraction, extract_edits, find_fault
from gecp_engine.decoding.protocols import Runner
from gecp_engine.decoding.respelling import respell, respellings
from gecp_engine.decoding.search import beam_search
from gecp_engine.decoding.values import Decoding, Hypothesis, Source
from gecp_engine.sentence_cache import SentenceCache

_Part = tuple[int, list[tuple[float, Extraction]]]
"""Where a part of a sentence starts, and the score and reading of each of its hypotheses."""


class Rewriter:
    def __init__(self, codec: Codec, runner: Runner, toolkit: Toolkit) -> None:
        self.codec = codec
        # An imported network gives its own output.
        self.decoding = Decoding(beam=codec.description.beam, respell=not codec.description.spacing)
        self.faults: Counter[str] = Counter()
        self._runner = runner
        self._toolkit = toolkit
        self._memory: SentenceCache[tuple[Source, Decoding, int], list[Hypothesis]] = (
            SentenceCache()
        )

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        return [
            [edit for edit in ranked[0][1] if edit.confidence >= threshold]
            for ranked in self.alternatives(sentences, 1)
        ]

    def alternatives(self, sentences: Sequence[Sentence], count: int) -> list[NBest[TokenEdit]]:
        return [
            combine_nbest(
                (
                    [(score, shift_edits(r.edits, start)) for score, r in found]
                    for start, found in own
                ),
                count,
            )
            for own in self._rewrite(sentences, count)
        ]

    def forget(self) -> None:
        self._memory = SentenceCache()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        return [
            [p for _, found in own for p in found[0][1].probabilities]
            for own in self._rewrite(sentences, 1)
        ]

    def misses(self, sentences: Sequence[Sentence], targets: Sequence[Sequence[str]]) -> list[bool]:
        """Decodes with each target as the draft, and stops at the first edit that is left out."""
        codec, missed = self.codec, [False] * len(sentences)
        # An imported network may write the right words in other subwords.
        if not self._is_drafting(1) or codec.description.spacing:
            return missed
        sources = [codec.sentence(s.words) for s in sentences]
        whole = [
            n
            for n, source in enumerate(sources)
            if len(source.draft) <= codec.limit + 1 and not self._may_respell(sentences[n].words)
        ]
        wanted = [codec.target(targets[n]) for n in whole]
        found = self._search([sources[n] for n in whole], 1, wanted)
        for n, own in zip(whole, found, strict=True):
            missed[n] = not own
            if own:
                self._memory.put((sources[n], self.decoding, 1), own)
        return missed

    def generate(self, sources: Sequence[Source], count: int = 1) -> list[list[Hypothesis]]:
        """The best hypotheses for each source."""
        return self._memory.get_or_compute(
            [(source, self.decoding, count) for source in sources],
            lambda new: self._search([source for source, _, _ in new], count),
        )

    def read(self, words: Sequence[str], best: Hypothesis, start: int, end: int) -> Extraction:
        """Read the subwords `start` to `end` of a hypothesis as the correction of `words`."""
        ids, log_probs = best.ids[start:end], best.log_probs[start : end + 1]
        vocabulary, kit = self.codec.vocabulary, self._toolkit
        reading = extract_edits(words, ids, log_probs, vocabulary, kit)
        if not self.decoding.respell:
            return reading
        return reading._replace(edits=[*respell(words, reading.edits, kit.language, vocabulary)])

    def _may_respell(self, words: Sequence[str]) -> bool:
        known = self._toolkit.language, self.codec.vocabulary
        return self.decoding.respell and any(respellings(word, *known) for word in words)

    def _is_drafting(self, count: int) -> bool:
        is_greedy = max(self.decoding.beam, count) == 1 and not self.decoding.noise
        return is_greedy and self._runner.lookahead(1) > 0

    def _search(
        self, sources: Sequence[Source], count: int, targets: Sequence[Sequence[int]] = ()
    ) -> list[list[Hypothesis]]:
        """A source that misses its target has no hypothesis."""
        codec, runner, decoding = self.codec, self._runner, self.decoding

        def decode(batch: Sequence[int]) -> list[list[Hypothesis]]:
            own = [sources[index] for index in batch]
            rules = codec.first, codec.vocabulary.end, [*map(codec.longest_output, own)]
            if not self._is_drafting(count):
                return beam_search(runner, own, *rules, decoding, count)
            wanted = [targets[index] for index in batch] if targets else None
            return [
                [best] if best else [] for best in aggressive_decode(runner, own, *rules, wanted)
            ]

        lengths = [len(source.ids) for source in sources]
        return runner.batching.map(decode, lengths, decoding.batch_size, max(decoding.beam, count))

    def _rewrite(self, sentences: Sequence[Sentence], count: int) -> Iterator[list[_Part]]:
        codec, vocabulary = self.codec, self.codec.vocabulary
        split = [list(split_into_chunks(s.words, vocabulary.cost, codec.limit)) for s in sentences]
        texts = [
            (start, sentence.words[start:end])
            for sentence, ranges in zip(sentences, split, strict=True)
            for start, end in ranges
        ]
        sources = [codec.sentence(words) for _, words in texts]
        results = zip(texts, sources, self.generate(sources, count), strict=True)
        for ranges in split:
            yield [
                (start, self._readings(words, source, found))
                for (start, words), source, found in islice(results, len(ranges))
            ]

    def _readings(
        self, words: Sequence[str], source: Source, found: Sequence[Hypothesis]
    ) -> list[tuple[float, Extraction]]:
        """A faulty hypothesis keeps the source."""
        readings = []
        for hypothesis in found:
            if problem := find_fault(hypothesis.ids, source.unchanged):
                self.faults[problem] += hypothesis is found[0]
                reading = Extraction([], [0.0] * len(words))
            else:
                reading = self.read(words, hypothesis, 0, len(hypothesis.ids) - 1)
            readings.append((hypothesis.score, reading))
        return readings
