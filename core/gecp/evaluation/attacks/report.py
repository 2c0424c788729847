"""Scores a corrector on clean data and on attacked sets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, NamedTuple

from gecp.corpora.corpus import Corpus
from gecp.corpora.gold import HypothesisTokenizer, add_gold_edits
from gecp.corpora.scores import Score
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.attacks.recovery import count_restored, kept_edits
from gecp.evaluation.attacks.sets import AttackedSet
from gecp.evaluation.benchmark import Benchmark

EXAMPLES = 3
_EXAMPLE_LENGTH = 35  # The length, in characters, that is preferred for an example.
_ANY_SPLIT = ("m2",)  # Other metrics need gold edits that are split as their aligner splits them.


class Breakage(NamedTuple):
    """A sentence whose output matched a reference until the sentence was attacked."""

    source: str
    attacked: str
    output: str


@dataclass(frozen=True)
class UnderAttack:
    """One checkpoint's results on one attacked set."""

    score: Score
    """The score against the gold that was carried over to the attacked sentences."""
    paper: Score
    """The score against the unchanged gold, as in the CSA paper."""
    tr: float
    """The token-level recovery rate: the share of the perturbations that were undone."""
    sr: float
    """The sentence-level recovery rate: the share of sentences with all perturbations undone."""
    kept: float | None
    """The share of the other corrections that stay the same, or None if there are none."""
    broken: tuple[Breakage, ...]
    """A few sentences that the attack broke."""
    analyses: tuple[Analysis, Analysis] = field(repr=False, compare=False)
    """The analyses behind `score` and `paper`."""

    def to_json(self) -> dict[str, Any]:
        scores = {"value": self.score.value, "paper": self.paper.value}
        rates = {"tr": self.tr, "sr": self.sr, "kept": self.kept}
        return scores | rates | {"broken": [example._asdict() for example in self.broken]}


@dataclass(frozen=True)
class Robustness:
    """One checkpoint's scores on clean data and under attack, from `gecp.robustness`.

    Example:
        ```python
        (result,) = gecp.robustness(["best"], "test.m2")
        for name, attacked in result.attacks.items():
            print(name, attacked.score.value - result.clean.value)
        ```
    """

    checkpoint: str
    """The checkpoint's id."""
    clean: Score
    """The score on the clean data."""
    attacks: dict[str, UnderAttack]
    """The results on each attacked set, by its name. Each has the scores `score` and `paper`, and
    the recovery rates `tr` and `sr`."""
    sets: dict[str, dict[str, Any]]
    """The size, victim and fingerprint of each attacked set, by its name."""
    analysis: Analysis = field(repr=False, compare=False)
    """The analysis behind the clean score."""
    threshold: float | None = None
    """The checkpoint's threshold."""

    def analyses(self, measure: str) -> list[Analysis]:
        """List the analyses whose mean score is a measure.

        Args:
            measure: `clean`, or the average under attack by the protocol `paper` or `reprojected`.

        Returns:
            The analysis of the clean data, or one for each of the `averaged` sets.
        """
        if measure == "clean":
            return [self.analysis]
        return [self.attacks[name].analyses[measure == "paper"] for name in self.averaged]

    @property
    def averaged(self) -> list[str]:
        """The names of the sets in the averages. The `atk-N` sets are for the recovery rates, and
        count only if there are no others."""
        return [name for name in self.attacks if not name.startswith("atk-")] or [*self.attacks]

    @property
    def average(self) -> float:
        """The mean score on the `averaged` sets, against the gold that was carried over."""
        return fmean(self.attacks[name].score.value for name in self.averaged)

    @property
    def paper_average(self) -> float:
        """The mean score on the `averaged` sets, against the unchanged gold."""
        return fmean(self.attacks[name].paper.value for name in self.averaged)

    def to_json(self) -> dict[str, Any]:
        """Return the results as `gecp robustness --json` prints them."""
        return {
            "checkpoint": self.checkpoint,
            "metric": self.clean.metric,
            "threshold": self.threshold,
            "clean": self.clean.value,
            "attacks": {n: result.to_json() | self.sets[n] for n, result in self.attacks.items()},
            "average": self.average,
            "paper_average": self.paper_average,
        }


def under_attack(outputs: Sequence[str], attack: AttackedSet, baseline: Analysis) -> UnderAttack:
    """Score the outputs for an attacked set. `baseline` is the analysis of the clean corpus."""
    toolkit, everything, attacked = attack.toolkit, list(attack.clean), list(attack.corpus)
    clean, metric = [everything[number] for number in attack.perturbations], baseline.score.metric
    gold = attacked if metric in _ANY_SPLIT else [replace(e, gold=None) for e in attacked]
    analysis = Benchmark(Corpus.of(attack.corpus.name, gold), toolkit, metric).scored(outputs)
    outputs = list(analysis.hypotheses)
    paper = Benchmark(Corpus.of(attack.clean.name, clean), toolkit, metric).scored(outputs)

    split = HypothesisTokenizer(clean, toolkit).split
    before, after = split([baseline.hypotheses[n] for n in attack.perturbations]), split(outputs)
    aligned = add_gold_edits(clean, toolkit)
    rows = zip(aligned, attack.perturbations.values(), before, after, strict=True)
    positions, kept, broken = [], [], []
    for number, (example, perturbations, old, new) in enumerate(rows):
        if not perturbations:
            continue
        positions.append((count_restored(example, perturbations, new), len(perturbations)))
        kept.append(kept_edits(example.source.split(), perturbations, (old, new), toolkit.aligner))
        references = [reference.split() for reference in example.references]
        if old in references and new not in references:
            broken.append(Breakage(clean[number].source, attacked[number].source, outputs[number]))
    broken.sort(key=lambda example: abs(len(example.source.replace(" ", "")) - _EXAMPLE_LENGTH))
    return UnderAttack(
        score=analysis.score,
        paper=paper.score,
        tr=_micro_average(positions) or 0.0,
        sr=fmean(restored == total for restored, total in positions),
        kept=_micro_average(kept),
        broken=tuple(broken[:EXAMPLES]),
        analyses=(analysis, paper),
    )


def _micro_average(pairs: Sequence[tuple[int, int]]) -> float | None:
    total = sum(whole for _, whole in pairs)
    return sum(part for part, _ in pairs) / total if total else None
