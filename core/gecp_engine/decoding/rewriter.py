"""The predictor of an encoder-decoder, which rewrites each sentence and reads off the edits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from gecp.correction.nbest import NBest, combine_nbest
from gecp.plugin import Attention, Explanation, Round, Sentence, TokenEdit, Toolkit
from gecp_engine.chunking import Chunk, shift_edits, split_into_chunks
from gecp_engine.decoding.aggressive import aggressive_decode
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.extraction import Extraction, extract_edits, find_fault
from gecp_engine.decoding.protocols import Runner
from gecp_engine.decoding.respelling import respell, respellings
from gecp_engine.decoding.search import beam_search
from gecp_engine.decoding.values import Decoding, Hypothesis, Source
from gecp_engine.sentence_cache import SentenceCache

_Scored = tuple[float, Extraction]
"""The score of a hypothesis, and the edits that it makes."""


class Rewriter:
    """A predictor with every optional ability but detection. `load_rewriter` makes one.

    Args:
        codec: The network's configuration and vocabulary.
        runner: The network in one of the engines.
        toolkit: The tokenizer and aligner of the language.
    """

    def __init__(self, codec: Codec, runner: Runner, toolkit: Toolkit) -> None:
        self.codec = codec
        # An imported network's output is not respelled, so that it equals the original toolkit's.
        self.decoding = Decoding(beam=codec.config.beam, respell=not codec.config.spacing)
        self.faults: Counter[str] = Counter()
        self._runner = runner
        self._toolkit = toolkit
        self._cache = SentenceCache[tuple[Source, Decoding, int], list[Hypothesis]]()

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        """Return the edits of each sentence whose confidence reaches the threshold."""
        best = (ranked[0][1] for ranked in self.alternatives(sentences, 1))
        return [[edit for edit in edits if edit.confidence >= threshold] for edits in best]

    def alternatives(self, sentences: Sequence[Sentence], count: int) -> list[NBest[TokenEdit]]:
        """Return the `count` best corrections of each sentence, with their scores."""
        return [
            combine_nbest(
                ([(score, shift_edits(e.edits, c.start)) for score, e in c.tags] for c in chunks),
                count,
            )
            for chunks in self._rewrite(sentences, count)
        ]

    def explain(self, sentence: Sentence, threshold: float) -> Explanation:
        """Return the edits, and the decoder's attention in each chunk of the sentence."""
        codec, (edits,) = self.codec, self.predict([sentence], 0)
        chunks = split_into_chunks(sentence.words, codec.vocabulary.cost, codec.limit)
        maps = (self.attention(codec.encode_source(sentence.words[a:b])) for a, b in chunks)
        return Explanation((Round.at(threshold, sentence.words, edits),), tuple(maps))

    def attention(self, source: Source) -> Attention:
        """Return the attention with which the decoder writes its best output for a source."""
        ((best,),), name = self.generate([source]), self.codec.vocabulary.name
        rows = self._runner.attention(source, [*self.codec.decoder_start, *best.ids[:-1]])
        weights = tuple(map(tuple, rows[-len(best.ids) :]))
        return Attention(tuple(map(name, source.ids)), tuple(map(name, best.ids)), weights)

    def forget(self) -> None:
        """Drop the cached hypotheses."""
        self._cache.clear()

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Return, for each word, the probability of what the decoder wrote in its place."""
        rewritten = self._rewrite(sentences, 1)
        return [[p for c in chunks for p in c.tags[0][1].probabilities] for chunks in rewritten]

    def misses(self, sentences: Sequence[Sentence], targets: Sequence[Sequence[str]]) -> list[bool]:
        """Return whether each sentence certainly misses an edit of its target. Decoding takes
        the target as its draft, and stops at the first edit that is left out."""
        codec, missed = self.codec, [False] * len(sentences)
        # An imported network may write the right words in other subwords.
        if not self._is_aggressive(1) or codec.config.spacing:
            return missed
        sources = [codec.encode_source(s.words) for s in sentences]
        short = (n for n, source in enumerate(sources) if len(source.draft) <= codec.limit + 1)
        unsplit = [n for n in short if not self._may_respell(sentences[n].words)]
        wanted = [codec.encode_target(targets[n]) for n in unsplit]
        results = self._search([sources[n] for n in unsplit], 1, wanted)
        for n, hypotheses in zip(unsplit, results, strict=True):
            missed[n] = not hypotheses
            if hypotheses:
                self._cache.put((sources[n], self.decoding, 1), hypotheses)
        return missed

    def generate(self, sources: Sequence[Source], count: int = 1) -> list[list[Hypothesis]]:
        """Return the `count` best hypotheses for each source."""
        return self._cache.get_or_compute(
            [(source, self.decoding, count) for source in sources],
            lambda new: self._search([source for source, _, _ in new], count),
        )

    def extract(self, words: Sequence[str], best: Hypothesis, start: int, end: int) -> Extraction:
        """Read the subwords `start` to `end` of a hypothesis as the correction of `words`."""
        ids, log_probs = best.ids[start:end], best.log_probs[start : end + 1]
        vocabulary, toolkit = self.codec.vocabulary, self._toolkit
        extraction = extract_edits(words, ids, log_probs, vocabulary, toolkit)
        if not self.decoding.respell:
            return extraction
        respelled = respell(words, extraction.edits, toolkit.language, vocabulary)
        return extraction._replace(edits=list(respelled))

    def _may_respell(self, words: Sequence[str]) -> bool:
        known = self._toolkit.language, self.codec.vocabulary
        return self.decoding.respell and any(respellings(word, *known) for word in words)

    def _is_aggressive(self, count: int) -> bool:
        is_greedy = max(self.decoding.beam, count) == 1 and not self.decoding.noise
        return is_greedy and self._runner.lookahead(1) > 0 and not self.codec.config.context

    def _search(
        self, sources: Sequence[Source], count: int, targets: Sequence[Sequence[int]] = ()
    ) -> list[list[Hypothesis]]:
        """Decode in batches. A source that misses its target gets no hypothesis."""
        codec, runner, decoding = self.codec, self._runner, self.decoding

        def decode(batch: Sequence[int]) -> list[list[Hypothesis]]:
            chosen = [sources[index] for index in batch]
            rules = codec.decoder_start, codec.vocabulary.end, [*map(codec.longest_output, chosen)]
            if not self._is_aggressive(count):
                contexts = [*map(codec.span_context, chosen)]
                return beam_search(runner, chosen, *rules, decoding, count, contexts)
            wanted = [targets[index] for index in batch] if targets else None
            decoded = aggressive_decode(runner, chosen, *rules, wanted)
            return [[best] if best else [] for best in decoded]

        lengths, size = [len(source.ids) for source in sources], decoding.batch_size
        # The text between spans makes rows drift apart. A runner that cannot afford drafts in a
        # batch cannot afford that either.
        if size is None and codec.config.context and runner.lookahead(2) == 1:
            size = 1
        return runner.batching.map(decode, lengths, size, max(decoding.beam, count))

    def _rewrite(self, sentences: Sequence[Sentence], count: int) -> Iterator[list[Chunk[_Scored]]]:
        codec, vocabulary = self.codec, self.codec.vocabulary
        split = [list(split_into_chunks(s.words, vocabulary.cost, codec.limit)) for s in sentences]
        texts = [
            (start, sentence.words[start:end])
            for sentence, ranges in zip(sentences, split, strict=True)
            for start, end in ranges
        ]
        sources = [codec.encode_source(words) for _, words in texts]
        results = zip(texts, sources, self.generate(sources, count), strict=True)
        for ranges in split:
            yield [
                Chunk(start, words, self._extract_all(words, source, hypotheses))
                for (start, words), source, hypotheses in islice(results, len(ranges))
            ]

    def _extract_all(
        self, words: Sequence[str], source: Source, hypotheses: Sequence[Hypothesis]
    ) -> list[_Scored]:
        """Extract the edits of each hypothesis. A degenerate hypothesis makes no edit."""
        extractions = []
        for hypothesis in hypotheses:
            if fault := find_fault(hypothesis.ids, source.unchanged):
                self.faults[fault] += hypothesis is hypotheses[0]
                extraction = Extraction([], [0.0] * len(words))
            else:
                extraction = self.extract(words, hypothesis, 0, len(hypothesis.ids) - 1)
            extractions.append((hypothesis.score, extraction))
        return extractions
