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
_AT_A_GLANCE = 35  # characters
_ANY_SPLIT = ("m2",)  # Other metrics need gold edits that are split as their own aligner splits.


class Breakage(NamedTuple):
    """A sentence that was corrected rightly until it was attacked."""

    source: str
    attacked: str
    output: str


@dataclass(frozen=True)
class UnderAttack:
    score: Score
    """Against the gold carried over to the attacked sentences."""
    paper: Score
    """Against the untouched gold."""
    tr: float
    sr: float
    kept: float | None
    """The share of the other corrections that stay the same."""
    broken: tuple[Breakage, ...]
    analyses: tuple[Analysis, Analysis] = field(repr=False, compare=False)
    """Behind the two scores."""

    def to_json(self) -> dict[str, Any]:
        scores = {"value": self.score.value, "paper": self.paper.value}
        rates = {"tr": self.tr, "sr": self.sr, "kept": self.kept}
        return scores | rates | {"broken": [example._asdict() for example in self.broken]}


@dataclass(frozen=True)
class Robustness:
    checkpoint: str
    clean: Score
    attacks: dict[str, UnderAttack]
    sets: dict[str, dict[str, Any]]
    """Each set's size, victim and fingerprint."""
    analysis: Analysis = field(repr=False, compare=False)
    """Behind the clean score."""

    @property
    def averaged(self) -> list[str]:
        """The sets of a fixed count are for the recovery rates, unless there are no others."""
        return [name for name in self.attacks if not name.startswith("atk-")] or [*self.attacks]

    @property
    def average(self) -> float:
        return fmean(self.attacks[name].score.value for name in self.averaged)

    @property
    def paper_average(self) -> float:
        return fmean(self.attacks[name].paper.value for name in self.averaged)

    def to_json(self) -> dict[str, Any]:
        return {
            "checkpoint": self.checkpoint,
            "metric": self.clean.metric,
            "clean": self.clean.value,
            "attacks": {n: own.to_json() | self.sets[n] for n, own in self.attacks.items()},
            "average": self.average,
            "paper_average": self.paper_average,
        }


def under_attack(
    outputs: Sequence[str], attack: AttackedSet, metric: str, clean_outputs: Sequence[str]
) -> UnderAttack:
    """`clean_outputs` has one for each sentence of the clean corpus."""
    kit, everything, spoiled = attack.toolkit, list(attack.clean), list(attack.corpus)
    clean = [everything[number] for number in attack.perturbations]
    gold = spoiled if metric in _ANY_SPLIT else [replace(e, gold=None) for e in spoiled]
    analysis = Benchmark(Corpus.of(attack.corpus.name, gold), kit, metric).scored(outputs)
    outputs = list(analysis.hypotheses)
    paper = Benchmark(Corpus.of(attack.clean.name, clean), kit, metric).scored(outputs)

    split = HypothesisTokenizer(clean, kit).split
    before = split([clean_outputs[number] for number in attack.perturbations])
    rows = zip(
        add_gold_edits(clean, kit),
        attack.perturbations.values(),
        before,
        split(outputs),
        strict=True,
    )
    positions, kept, broken = [], [], []
    for number, (example, perturbations, old, new) in enumerate(rows):
        if not perturbations:
            continue
        positions.append((count_restored(example, perturbations, new), len(perturbations)))
        kept.append(kept_edits(example.source.split(), perturbations, (old, new), kit.aligner))
        right = [reference.split() for reference in example.references]
        if old in right and new not in right:
            broken.append(Breakage(clean[number].source, spoiled[number].source, outputs[number]))
    broken.sort(key=lambda example: abs(len(example.source.replace(" ", "")) - _AT_A_GLANCE))
    return UnderAttack(
        score=analysis.score,
        paper=paper.score,
        tr=_share(positions) or 0.0,
        sr=fmean(done == wanted for done, wanted in positions),
        kept=_share(kept),
        broken=tuple(broken[:EXAMPLES]),
        analyses=(analysis, paper),
    )


def _share(pairs: Sequence[tuple[int, int]]) -> float | None:
    total = sum(whole for _, whole in pairs)
    return sum(part for part, _ in pairs) / total if total else None
