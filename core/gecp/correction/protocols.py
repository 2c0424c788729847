"""The protocols of predictors, of their optional abilities, and of critics.

A predictor has an ability if it defines the ability's member. It need not inherit from anything.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from gecp.correction.explanations import Explanation
from gecp.correction.nbest import NBest
from gecp.system.abilities import Ability
from gecp.text.edits import Sentence, TokenEdit
from gecp.text.toolkit import Toolkit


class Predictor(Protocol):
    """A loaded model, which proposes edits for sentences. `Model.load` returns one.

    Only `predict` is required. The optional abilities are `HasDecoding`, `CountsFaults`,
    `GivesAlternatives`, `GivesProbabilities`, `Detects`, `ShowsWork`, `FindsMisses`, `Caches` and
    `IsRemote`.

    Example:
        ```python
        class Capitalizer:
            def predict(self, sentences, threshold):
                return [
                    [TokenEdit(n, n + 1, ("I",)) for n, word in enumerate(s.words) if word == "i"]
                    for s in sentences
                ]
        ```
    """

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        """Propose edits for a batch of sentences.

        Args:
            sentences: The sentences, each with its text and its words.
            threshold: The lowest confidence, from 0 to 1, at which an edit is proposed.

        Returns:
            For each sentence, its edits, in order and without overlap.
        """


@runtime_checkable
class HasDecoding(Protocol, metaclass=Ability):
    """A predictor whose decoding settings, such as the beam size, users can override."""

    decoding: Any
    """An instance of an `Options` class. `--beam` and `--set` replace it with a changed copy."""


@runtime_checkable
class CountsFaults(Protocol, metaclass=Ability):
    """A predictor that keeps the source when its output is unusable, and counts those cases."""

    @property
    def faults(self) -> Mapping[str, int]:
        """The number of unusable outputs so far, by cause, such as `{"looping": 2}`."""


@runtime_checkable
class GivesAlternatives(Protocol, metaclass=Ability):
    """A predictor that gives n-best lists, which `Corrector.alternatives` needs."""

    def alternatives(self, sentences: Sequence[Sentence], count: int) -> list[NBest[TokenEdit]]:
        """Propose several corrections of each sentence.

        Args:
            sentences: The sentences to correct.
            count: The largest number of corrections for one sentence.

        Returns:
            For each sentence, pairs of a log-probability and a list of edits, best first.
        """


@runtime_checkable
class GivesProbabilities(Protocol, metaclass=Ability):
    """A predictor that tells how sure it is of each word. Guided attacks need this ability."""

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Give the probability of the model's decision for each word.

        Args:
            sentences: The sentences to read.

        Returns:
            For each sentence, one probability per word, whether the word is kept or edited.
        """


@runtime_checkable
class Detects(Protocol, metaclass=Ability):
    """A predictor with an error detector, which `gecp detect` needs."""

    def detect(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Give the probability that each word is erroneous.

        Args:
            sentences: The sentences to read.

        Returns:
            For each sentence, one probability per word.
        """


@runtime_checkable
class ShowsWork(Protocol, metaclass=Ability):
    """A predictor that shows how it reached its edits, which `gecp explain` needs."""

    def explain(self, sentence: Sentence, threshold: float) -> Explanation:
        """Correct one sentence as `predict` does, and record the steps.

        Args:
            sentence: The sentence to correct.
            threshold: The lowest confidence at which an edit is applied.

        Returns:
            The rounds of correction, and any decoder's attention.
        """


@runtime_checkable
class FindsMisses(Protocol, metaclass=Ability):
    """A predictor that can tell that it will miss a target without decoding to the end.

    This ability makes the search for a model's failures faster, and changes no result.
    """

    def misses(self, sentences: Sequence[Sentence], targets: Sequence[Sequence[str]]) -> list[bool]:
        """Tell which sentences the model is certain not to correct into their targets.

        Args:
            sentences: The source sentences.
            targets: The words of each sentence's reference.

        Returns:
            For each sentence, True if the output is certain to differ from the target at every
                threshold. False is always a safe answer.
        """


@runtime_checkable
class Caches(Protocol, metaclass=Ability):
    """A predictor that caches its results for the sentences that it has seen."""

    def forget(self) -> None:
        """Empty the cache, so that the next batches do not depend on earlier calls."""


@runtime_checkable
class IsRemote(Protocol, metaclass=Ability):
    """A predictor that sends text to another machine. It is never given another run's dev set."""

    @property
    def remote(self) -> object:
        """Any value. A predictor that works locally must not have this attribute at all."""


class Critic(Protocol):
    """A judge of grammaticality. With `--critic`, a correction is kept only if it passes.

    Args:
        model: The part of `--critic KIND:MODEL` after the colon.
        toolkit: The language, tokenizer and aligner of the corrector.
    """

    def __init__(self, model: str, toolkit: Toolkit) -> None: ...

    def passes(self, sentences: Sequence[tuple[str, ...]]) -> list[bool]:
        """Judge a batch of sentences.

        Args:
            sentences: The words of each sentence.

        Returns:
            For each sentence, whether it is grammatical.
        """
