"""A ready-made predictor for a network that gives each word a label."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from gecp.plugin import TokenEdit, Toolkit, changed_blocks
from gecp_engine.chunking import Words
from gecp_torch.tag_predictor import Tagging, TagPredictor
from gecp_torch.word_encoder import WordEncoder


class LabelPredictor(TagPredictor):
    """A `TagPredictor` that proposes each word's likeliest label.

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
        def tag(batch: Sequence[Words]) -> Iterator[Tagging]:
            probabilities, labels = network(batch).float().softmax(-1).max(-1)
            flat = zip(labels.tolist(), probabilities.tolist(), strict=True)
            for words in batch:
                own = [*islice(flat, len(words))]
                edits = [
                    TokenEdit(i + block.start, i + block.end, block.words, confidence=probability)
                    for i, (label, probability) in enumerate(own)
                    for block in changed_blocks([words[i]], apply_label(words[i], label))
                ]
                yield Tagging(edits, [probability for _, probability in own])

        super().__init__(network, tag, toolkit, engine, rounds)
