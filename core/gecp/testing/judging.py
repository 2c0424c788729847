"""The contracts of attackers, metrics and critics."""

from collections.abc import Mapping
from typing import Any

import pytest

import gecp
from gecp.corpora.corpus import Corpus
from gecp.corpora.gold import add_gold_edits
from gecp.evaluation.attacks.projection import collide
from gecp.evaluation.protocols import ReferenceFree
from gecp.testing.contract import Contract
from gecp.testing.text import check_edits
from gecp.text.toolkit import Toolkit


class AttackerContract(Contract):
    """Checks that an attacker leaves the gold edits alone, and repeats with the same seed.

    Example:
        ```python
        class TestMine(AttackerContract):
            name = "mine"
        ```
    """

    kind = "attacker"

    @pytest.fixture
    def settings(self) -> Mapping[str, Any]:
        """Override this with the attacker's settings, without its name as a prefix."""
        return {}

    @pytest.mark.parametrize("count", [None, 1])
    def test_it_spares_the_gold_and_one_seed_gives_one_set(
        self, corpus: Corpus, toolkit: Toolkit, settings: Mapping[str, Any], count: int | None
    ) -> None:
        named = {f"{self.name}.{key}": value for key, value in settings.items()}
        first, second = (
            gecp.attack(self.name, corpus, lang=self.lang, random=True, count=count, settings=named)
            for _ in range(2)
        )
        assert first.perturbations == second.perturbations
        examples = list(add_gold_edits(list(corpus), toolkit))
        for number, edits in first.perturbations.items():
            check_edits(examples[number].source.split(), edits)
            gold = [edit for annotation in examples[number].gold or () for edit in annotation]
            hits = [e for e in edits for other in gold if collide(e, other.start, other.end)]
            assert not hits, "Ask `target.allows` about each edit."


class MetricContract(Contract):
    """Checks that a metric prefers the references to the sources, and can be resampled.

    Example:
        ```python
        class TestMine(MetricContract):
            name = "mine"
        ```
    """

    kind = "metric"

    def test_the_references_beat_the_sources(self, corpus: Corpus) -> None:
        sides = zip(*self.pairs, strict=True)
        wrong, right = (gecp.score(corpus, s, metric=self.name, lang=self.lang) for s in sides)
        assert 0 <= wrong.value < right.value <= 1
        assert wrong.signature == right.signature != ""
        assert right.metric == self.name

    def test_any_output_gets_a_score_that_can_be_resampled(
        self, corpus: Corpus, target: Any
    ) -> None:
        outputs = ["", "🙂", *(right for _, right in self.pairs[2:])][: len(self.pairs)]
        (analysis,) = gecp.analyze(corpus, outputs, metric=self.name, lang=self.lang)
        low, high = analysis.interval(resamples=20)
        lowest = (
            -1 if isinstance(target, ReferenceFree) else 0
        )  # It may count harm against a system.
        assert lowest <= low <= high <= 1


class CriticContract(Contract):
    """Checks that a critic's verdict does not depend on the batch. Override the fixture `model`.

    Example:
        ```python
        class TestMine(CriticContract):
            name = "mine"
        ```
    """

    kind = "critic"

    @pytest.fixture
    def model(self) -> str:
        """Override this with what follows the colon in `--critic NAME:MODEL`."""
        raise NotImplementedError

    def test_each_sentence_is_judged_alone(self, target: Any, model: str, toolkit: Toolkit) -> None:
        sentences = [tuple(toolkit.words(side)) for pair in self.pairs for side in pair]
        verdicts = target(model, toolkit).passes(sentences)
        assert [type(verdict) for verdict in verdicts] == [bool] * len(sentences)
        assert target(model, toolkit).passes(sentences[::-1]) == verdicts[::-1]
        assert target(model, toolkit).passes([]) == []
