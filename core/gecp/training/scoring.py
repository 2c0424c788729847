"""Scores a run's checkpoints on dev and on clean text, and tunes their thresholds."""

import time
from dataclasses import dataclass
from functools import cache

from gecp.checkpoints.store import Json
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.false_alarms import CleanText
from gecp.system.console import log
from gecp.training.dev_predictions import DevPredictions
from gecp.training.setup import Setup
from gecp.training.threshold import SAMPLE, Sweep, lowest_allowed, tune_threshold


@dataclass(frozen=True)
class Scorer:
    run: str
    setup: Setup

    def record(self, checkpoint: str, dev: Analysis, corrector: Corrector, started: float) -> Json:
        """Store a checkpoint's outputs on dev, and return what its stage records about them."""
        DevPredictions(self.run).keep(dev.examples, checkpoint, dev.hypotheses)
        result = {"score": dev.score.to_json(), "decoding": corrector.decoding}
        return result | {"scoring_seconds": time.monotonic() - started}

    def tune(
        self, name: str, checkpoint: str, corrector: Corrector, started: float
    ) -> tuple[float, Json]:
        """Return the threshold for the result of stage `name`, and the stage's record of scores."""
        settings, alarms = self.setup.settings, None
        if (threshold := settings.threshold) is None:
            threshold, alarms = self._best_threshold(corrector)
        analysis = self.setup.benchmark.evaluate(corrector, threshold, f"{name}: dev")
        score, result = analysis.score, self.record(checkpoint, analysis, corrector, started)
        line = f"{name}: dev {score.metric} {100 * score.value:.2f} at threshold {threshold}"
        if alarms:
            line += f", which changes {alarms.value:.1%} of the clean sentences"
            result["false_alarms"] = alarms.to_json()
        log.info(f"{line}.")
        return threshold, result

    def _best_threshold(self, corrector: Corrector) -> tuple[float, Score | None]:
        """Return the best threshold within any limit, and the false alarms if they are limited."""
        settings, sample = self.setup.settings, self.setup.benchmark.sample(SAMPLE)
        caution, limit = settings.caution or 1, settings.max_false_alarms
        dev = Sweep(corrector, sample.annotated, caution)
        score = cache(lambda threshold: sample.scored(dev.outputs(threshold)).score.value)
        best = tune_threshold(score, corrector.threshold)
        if limit is None:
            return best, None

        clean = CleanText(self.setup.data.clean)
        sweep = Sweep(corrector, clean.examples, caution)
        lowest = lowest_allowed(lambda t: clean.score(sweep.outputs(t)).value <= limit, best)
        if lowest > best:
            best = tune_threshold(score, best, lowest)
        alarms = cache(lambda threshold: clean.score(sweep.exact_outputs(threshold)))
        best = lowest_allowed(lambda t: alarms(t).value <= limit, best)
        if alarms(best).value > limit:
            log.warning(
                f"No threshold keeps the false alarms on {clean.corpus.name} within {limit:.1%}. "
                "Check that its sentences are correct, or raise --max-false-alarms."
            )
        return best, alarms(best)
