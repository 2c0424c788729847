"""Corrects texts a few sentences at a time, so that several callers can share each batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from gecp.correction.filtering import filter_by_caution, filter_by_critic
from gecp.correction.passages import Passage, by_passage
from gecp.correction.placing import Placer
from gecp.correction.protocols import Critic, Predictor
from gecp.text.edits import Correction, Edit, apply


@dataclass(frozen=True)
class Rules:
    """What decides the edits of a job's sentences."""

    predictor: Predictor
    threshold: float
    caution: float
    critic: Critic | None
    placer: Placer


class CorrectionJob:
    """Texts that are split into sentences, of which some may be corrected already.

    `Corrector.start` makes a job. Its results do not depend on the steps that it is advanced in.
    """

    def __init__(self, passages: Sequence[Passage], rules: Rules) -> None:
        self._passages, self._rules = passages, rules
        self._inputs = [(passage, each) for passage in passages for each in passage.sentences]
        self._placed: list[list[Edit]] = []

    @property
    def remaining(self) -> int:
        """The number of sentences that are still to be corrected."""
        return len(self._inputs) - len(self._placed)

    @staticmethod
    def advance(jobs: Sequence["CorrectionJob"], sentences: int) -> None:
        """Correct the next sentences of several jobs in one batch. After an error, none has moved.

        Args:
            jobs: Jobs that have the same model and the same threshold.
            sentences: The most sentences to take from each job.
        """
        predictor, threshold = jobs[0]._rules.predictor, jobs[0]._rules.threshold
        if any(
            j._rules.predictor is not predictor or j._rules.threshold != threshold for j in jobs
        ):
            raise ValueError("The jobs of a batch must have one model and one threshold.")
        parts = [job._inputs[len(job._placed) : len(job._placed) + sentences] for job in jobs]
        batch = [each.sentence for part in parts for _, each in part]
        answers = iter(predictor.predict(batch, threshold))
        placed = []
        for job, part in zip(jobs, parts, strict=True):
            rules, own = job._rules, zip(part, islice(answers, len(part)), strict=True)
            kept = [rules.placer.vet(each, edits) for (_, each), edits in own]
            kept = filter_by_caution(kept, threshold, rules.caution)
            if rules.critic:
                kept = filter_by_critic(rules.critic, [each.sentence for _, each in part], kept)
            placed.append([rules.placer.place(*at, e) for at, e in zip(part, kept, strict=True)])
        if next(answers, None) is not None:
            raise ValueError("The model has answered for more sentences than it was given.")
        for job, edits in zip(jobs, placed, strict=True):
            job._placed += edits

    def finish(self) -> list[Correction]:
        """Correct the sentences that remain.

        Returns:
            One `Correction` for each text.
        """
        if self.remaining:
            self.advance([self], self.remaining)
        corrections = []
        for passage, pairs in by_passage(self._passages, self._placed):
            edits = self._rules.placer.restyle(passage, [e for _, own in pairs for e in own])
            corrections.append(Correction(passage.text, apply(passage.text, edits), edits))
        return corrections
