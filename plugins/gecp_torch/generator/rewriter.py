"""Corrects by writing each sentence anew, and reading the result as edits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from gecp.nbest import Ranked, best_joined
from gecp.plugin import Sentence, TokenEdit, Toolkit
from gecp_torch import machine
from gecp_torch.generator.generator import Generator, Lesson
from gecp_torch.generator.network import Source
from gecp_torch.generator.options import Decoding
from gecp_torch.generator.reading import Reading, fault, read
from gecp_torch.generator.search import Hypothesis
from gecp_torch.memory import Memory
from gecp_torch.pairs import Pair, parts, shifted

_Part = tuple[int, list[tuple[float, Reading]]]
"""Where a part of a sentence starts, and the score and reading of each of its hypotheses."""


def whole_lesson(generator: Generator, pair: Pair) -> Lesson:
    vocabulary = generator.vocabulary
    target = [*vocabulary.encode(pair.target), vocabulary.end]
    return generator.source(vocabulary.encode(pair.words)), target


class Rewriter:
    def __init__(
        self, generator: Generator, toolkit: Toolkit, precision: machine.Precision
    ) -> None:
        self.generator = generator
        self.decoding = Decoding(beam=generator.description.beam)
        self.faults: Counter[str] = Counter()
        self._toolkit = toolkit
        self._precision = precision
        self._memory: Memory[tuple[Source, Decoding, int], list[Hypothesis]] = Memory()
        machine.ready(generator.network, precision)

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        return [
            [edit for edit in ranked[0][1] if edit.confidence >= threshold]
            for ranked in self.alternatives(sentences, 1)
        ]

    def alternatives(self, sentences: Sequence[Sentence], count: int) -> list[Ranked[TokenEdit]]:
        return [
            best_joined(
                ([(score, shifted(r.edits, start)) for score, r in found] for start, found in own),
                count,
            )
            for own in self._rewrite(sentences, count)
        ]

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        return [
            [p for _, found in own for p in found[0][1].probabilities]
            for own in self._rewrite(sentences, 1)
        ]

    def generate(self, sources: Sequence[Source], count: int = 1) -> list[list[Hypothesis]]:
        """The best hypotheses for each source."""
        return self._memory.recall(
            [(source, self.decoding, count) for source in sources],
            lambda new: self.generator.generate(
                [source for source, _, _ in new], self.decoding, self._precision, count
            ),
        )

    def read(self, words: Sequence[str], best: Hypothesis, start: int, end: int) -> Reading:
        """Read the subwords `start` to `end` of a hypothesis as the correction of `words`."""
        ids, log_probs = best.ids[start:end], best.log_probs[start : end + 1]
        return read(words, ids, log_probs, self.generator.vocabulary, self._toolkit.aligner)

    def _rewrite(self, sentences: Sequence[Sentence], count: int) -> Iterator[list[_Part]]:
        generator, vocabulary = self.generator, self.generator.vocabulary
        split = [list(parts(s.words, vocabulary.cost, generator.limit)) for s in sentences]
        texts = [
            (start, sentence.words[start:end])
            for sentence, ranges in zip(sentences, split, strict=True)
            for start, end in ranges
        ]
        sources = [generator.source(vocabulary.encode(words)) for _, words in texts]
        results = zip(texts, sources, self.generate(sources, count), strict=True)
        for ranges in split:
            yield [
                (start, self._readings(words, source, found))
                for (start, words), source, found in islice(results, len(ranges))
            ]

    def _readings(
        self, words: Sequence[str], source: Source, found: Sequence[Hypothesis]
    ) -> list[tuple[float, Reading]]:
        """A faulty hypothesis keeps the source."""
        readings = []
        for hypothesis in found:
            if problem := fault(hypothesis.ids, source.unchanged):
                self.faults[problem] += hypothesis is found[0]
                reading = Reading([], [0.0] * len(words))
            else:
                reading = self.read(words, hypothesis, 0, len(hypothesis.ids) - 1)
            readings.append((hypothesis.score, reading))
        return readings
