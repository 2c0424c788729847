"""The `ensemble` model. Its folder holds the files of its members, so it needs no other."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from gecp import GecpError
from gecp.plugin import (
    Caches,
    CountsFaults,
    Exports,
    FitJob,
    Fitted,
    GivesAlternatives,
    GivesProbabilities,
    HasDecoding,
    IsRemote,
    Options,
    Predictor,
    Sentence,
    TokenEdit,
    Toolkit,
    catalog,
)
from gecp.plugin.text import changes_negation
from gecp_ensemble.candidates import Candidate, pool_edits, select
from gecp_ensemble.combiners import Combiner

CONFIG = "ensemble.json"


class Member(BaseModel):
    checkpoint: str
    model: str
    aligner: str
    threshold: float
    """The member proposes its edits of this confidence or more."""

    def toolkit(self, shared: Toolkit) -> Toolkit:
        return Toolkit(shared.language, shared.named_tokenizer, self.aligner)


class EnsembleConfig(BaseModel):
    """The content of `ensemble.json`."""

    members: list[Member]
    combiner: Combiner

    @classmethod
    def read(cls, folder: Path) -> "EnsembleConfig":
        return cls.model_validate_json((folder / CONFIG).read_bytes())

    def write(self, folder: Path) -> None:
        (folder / CONFIG).write_text(self.model_dump_json(indent=2), "utf-8")


def member_folder(folder: Path, index: int) -> Path:
    return folder / "members" / str(index)


class EnsembleOptions(Options):
    """The `ensemble` model has no settings, since `gecp ensemble` makes it and no run trains it."""


class Ensemble:
    options = EnsembleOptions

    def fit(self, job: FitJob) -> Fitted:
        raise GecpError("An ensemble is not trained. Train its members, and run `gecp ensemble`.")

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> "EnsemblePredictor":
        return EnsemblePredictor(path, EnsembleConfig.read(path), toolkit, engine)

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        config = EnsembleConfig.read(path)
        for index, member in enumerate(config.members):
            model = catalog().load("model", member.model)()
            if not isinstance(model, Exports):
                raise GecpError(f"The member {member.checkpoint} has no export. Copy {path}.")
            member_folder(out, index).mkdir(parents=True)
            kit = member.toolkit(toolkit)
            model.export(member_folder(path, index), kit, member_folder(out, index))
        config.write(out)


class EnsemblePredictor:
    def __init__(self, path: Path, config: EnsembleConfig, toolkit: Toolkit, engine: str) -> None:
        self._config, self._toolkit = config, toolkit
        self._predictors: list[Predictor] = []
        for index, member in enumerate(config.members):
            model = catalog().load("model", member.model)()
            kit = member.toolkit(toolkit)
            self._predictors.append(model.load(member_folder(path, index), kit, engine))
        # An ensemble has these abilities if a member does.
        if ranking := [p for p in self._predictors if isinstance(p, GivesAlternatives)]:
            self.alternatives = ranking[0].alternatives
        if any(isinstance(predictor, IsRemote) for predictor in self._predictors):
            self.remote = True
        if any(isinstance(predictor, GivesProbabilities) for predictor in self._predictors):
            self.probabilities = self._mean_probabilities

    @property
    def decoding(self) -> Any:
        """The decoding settings of the first member that has any."""
        return next((p.decoding for p in self._predictors if isinstance(p, HasDecoding)), None)

    @decoding.setter
    def decoding(self, settings: Any) -> None:
        next(p for p in self._predictors if isinstance(p, HasDecoding)).decoding = settings

    @property
    def faults(self) -> Counter[str]:
        counted = (Counter(p.faults) for p in self._predictors if isinstance(p, CountsFaults))
        return sum(counted, Counter[str]())

    def candidates(self, sentences: Sequence[Sentence]) -> list[list[Candidate]]:
        members = zip(self._predictors, self._config.members, strict=True)
        proposed = [predictor.predict(sentences, member.threshold) for predictor, member in members]
        return [
            pool_edits(sentence.words, proposals, self._toolkit)
            for sentence, *proposals in zip(sentences, *proposed, strict=True)
        ]

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        pooled = zip(sentences, self.candidates(sentences), strict=True)
        return [select(found, self._scores(s.words, found), threshold) for s, found in pooled]

    def forget(self) -> None:
        for predictor in self._predictors:
            if isinstance(predictor, Caches):
                predictor.forget()

    def _scores(self, words: Sequence[str], candidates: Sequence[Candidate]) -> list[float]:
        """Agreement alone must not lift a changed negation over the guard against it."""
        scores = self._config.combiner.scores(candidates)
        return [
            min(score, max(candidate.confidences.values()))
            if changes_negation(words, candidate.edits, self._toolkit.language)
            else score
            for candidate, score in zip(candidates, scores, strict=True)
        ]

    def _mean_probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        able = (p for p in self._predictors if isinstance(p, GivesProbabilities))
        by_sentence = zip(*(predictor.probabilities(sentences) for predictor in able), strict=True)
        return [[*map(fmean, zip(*rows, strict=True))] for rows in by_sentence]
