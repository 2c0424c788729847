"""A ready-made predictor for a network that gives each word a label."""

from collections.abc import Callable, Sequence
from typing import Any

from gecp.plugin import Sentence, TokenEdit, Toolkit, changed_blocks
from gecp_engine.chunking import ChunkTagger, Words
from gecp_engine.rounds import Draft, run_rounds
from gecp_torch.inference import Inference
from gecp_torch.word_encoder import WordEncoder

_Label = tuple[int, float]
"""The likeliest label of a word, and its probability."""


class LabelPredictor:
    """Corrects in rounds with each word's likeliest label, in sentences of any length.

    It also gives the word probabilities that guided attacks need.

    Args:
        network: Called with a batch of sentences, it returns a row of logits for each word.
        apply_label: Takes a word and the index of its label, and returns the words in its place.
        toolkit: The toolkit that `Model.load` was given.
        engine: The engine that `Model.load` was given.
        rounds: The most rounds of correction.

    Example:
        ```python
        def load(self, path, toolkit, engine):
            keep_or_delete = lambda word, label: () if label else (word,)
            return LabelPredictor(read_network(path), keep_or_delete, toolkit, engine)
        ```
    """

    def __init__(
        self,
        network: WordEncoder[Any],
        apply_label: Callable[[str, int], Words],
        toolkit: Toolkit,
        engine: str,
        rounds: int = 3,
    ) -> None:
        self._network, self._apply_label = network, apply_label
        self._aligner, self._rounds = toolkit.aligner, rounds
        self._inference = Inference(network, engine)
        batching = self._inference.batching()
        self._tagger = ChunkTagger(self._classify, network.subwords.cost, network.limit, batching)

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        """Return the edits of each sentence whose labels' probabilities reach the threshold."""

        def propose(words: Words, labels: list[_Label]) -> list[TokenEdit]:
            return [
                TokenEdit(i + block.start, i + block.end, block.words, confidence=probability)
                for i, (word, (label, probability)) in enumerate(zip(words, labels, strict=True))
                if probability >= threshold
                for block in changed_blocks([word], self._apply_label(word, label))
            ]

        def tag(active: dict[int, Words]) -> list[list[TokenEdit]]:
            return [*map(propose, active.values(), self._labels([*active.values()]))]

        drafts = [Draft(sentence.words) for sentence in sentences]
        run_rounds(drafts, tag, self._rounds)
        return [draft.edits(self._aligner) for draft in drafts]

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Return the probability of each word's likeliest label."""
        return [[p for _, p in labels] for labels in self._labels([s.words for s in sentences])]

    def forget(self) -> None:
        """Drop the cached labels."""
        self._tagger.cache.clear()

    def _labels(self, sentences: Sequence[Words]) -> list[list[_Label]]:
        return [[tag for chunk in row for tag in chunk.tags] for row in self._tagger.tag(sentences)]

    def _classify(self, batch: Sequence[Words]) -> list[list[_Label]]:
        with self._inference.running():
            probabilities, labels = self._network(batch).float().softmax(-1).max(-1)
        flat = zip(labels.tolist(), probabilities.tolist(), strict=True)
        return [[next(flat) for _ in words] for words in batch]
