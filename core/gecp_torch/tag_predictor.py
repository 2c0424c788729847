"""A ready-made predictor for a network that proposes edits for the words of a sentence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from gecp.plugin import Explanation, Sentence, TokenEdit, Toolkit
from gecp_engine.chunking import ChunkTagger, Words, shift_edits
from gecp_engine.rounds import Draft, record_rounds, run_rounds
from gecp_torch.inference import Inference
from gecp_torch.word_encoder import WordEncoder

MIN_CONFIDENCE = 0.05  # Every word has a best edit, so a threshold of 0 would change them all.


class Tagging(NamedTuple):
    """What a network makes of some words, whatever the threshold is."""

    edits: Sequence[TokenEdit]
    """The edits that it proposes, each with its confidence, and with its tag as its `type`."""
    probabilities: Sequence[float]
    """For each word, the probability of the likeliest decision, by which attacks are guided."""


class TagPredictor:
    """Applies a network's confident edits in rounds, in sentences of any length.

    It leaves alone the words that the backbone cannot read. It also gives the word probabilities
    for guided attacks, and the rounds for `gecp explain`.

    Args:
        network: The network, which is prepared for correcting.
        tag: Takes a batch of sentences that fit the network, and returns a `Tagging` for each.
        toolkit: The toolkit that `Model.load` was given.
        engine: The engine that `Model.load` was given.
        rounds: The most rounds of correction.

    Example:
        ```python
        def load(self, path, toolkit, engine):
            network = read_network(path)
            return TagPredictor(network, network.tag, toolkit, engine)
        ```
    """

    def __init__(
        self,
        network: WordEncoder[Any],
        tag: Callable[[Sequence[Words]], Iterable[Tagging]],
        toolkit: Toolkit,
        engine: str,
        rounds: int = 3,
    ) -> None:
        inference, subwords = Inference(network, engine), network.subwords

        def tag_batch(batch: Sequence[Words]) -> list[list[Tagging]]:
            with inference.running():
                return [[tagging] for tagging in tag(batch)]

        self._knows, self._aligner, self._rounds = subwords.knows, toolkit.aligner, rounds
        self._tagger = ChunkTagger(tag_batch, subwords.cost, network.limit, inference.batching())

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        """Return the edits of each sentence whose confidence reaches the threshold."""

        def tag(active: dict[int, Words]) -> list[list[TokenEdit]]:
            drafts = [*active.values()]
            return [*map(partial(_select, threshold), drafts, self._propose(drafts))]

        drafts = [Draft(sentence.words) for sentence in sentences]
        run_rounds(drafts, tag, self._rounds)
        return [draft.edits(self._aligner) for draft in drafts]

    def explain(self, sentence: Sentence, threshold: float) -> Explanation:
        """Return the tags of each round."""
        rounds = record_rounds(
            sentence.words,
            lambda words: self._propose([words])[0],
            partial(_select, threshold),
            self._rounds,
        )
        return Explanation(rounds)

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Return the probability of the likeliest decision for each word."""
        tagged = self._tagger.tag(sentence.words for sentence in sentences)
        return [[p for chunk in row for p in chunk.tags[0].probabilities] for row in tagged]

    def forget(self) -> None:
        """Drop the cached tags."""
        self._tagger.cache.clear()

    def _propose(self, sentences: Sequence[Words]) -> list[list[TokenEdit]]:
        """An insertion between two chunks belongs to the second, as it does in training."""
        return [
            [
                edit
                for chunk in chunks
                for edit in shift_edits(chunk.tags[0].edits, chunk.start)
                if chunk is chunks[-1] or edit.start < chunk.start + len(chunk.words)
                if self._is_readable(words, edit)
            ]
            for words, chunks in zip(sentences, self._tagger.tag(sentences), strict=True)
        ]

    def _is_readable(self, words: Words, edit: TokenEdit) -> bool:
        if edit.start == edit.end:  # Two unknown words may well be one word.
            return any(map(self._knows, words[max(edit.start - 1, 0) : edit.start + 1]))
        return all(map(self._knows, words[edit.start : edit.end]))


def _select(threshold: float, words: Words, edits: Sequence[TokenEdit]) -> list[TokenEdit]:
    """Take the confident edits. Each copy of a doubled word looks redundant, but one must stay."""
    confident = [edit for edit in edits if edit.confidence >= max(threshold, MIN_CONFIDENCE)]
    deleted = {i for edit in confident if not edit.words for i in range(edit.start, edit.end)}
    spared = {i for i in deleted if i + 1 in deleted and words[i] == words[i + 1]}
    trimmed = (e if e.words else replace(e, start=e.start + (e.start in spared)) for e in confident)
    return [edit for edit in trimmed if edit.words or edit.start < edit.end]
