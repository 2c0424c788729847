"""Tests whether a run's cycles helped, on clean text and under attack."""

from dataclasses import dataclass
from operator import sub
from statistics import fmean

from gecp.checkpoints.store import open_store
from gecp.evaluation.analysis import RESAMPLES, bootstrap_test
from gecp.evaluation.attacks.report import Robustness
from gecp.evaluation.table import holm
from gecp.system.console import log
from gecp.system.errors import GecpError

MEASURES = "clean", "paper", "reprojected"


@dataclass(frozen=True)
class Gain:
    difference: float
    interval: tuple[float, float]
    p_value: float
    """The p-value of a paired bootstrap, corrected for the number of measures."""


def before_and_after(name: str) -> list[str] | None:
    """Return the checkpoints to compare for a run, or None if `name` names no run."""
    store = open_store()
    if not (run := store.find_run(name)) or store.locate(name, run.settings["lang"]):
        return None
    cycles = [cycle.checkpoint for cycle in store.cycles(run.id)]
    if len(cycles) < 2:
        raise GecpError(
            f"Run {name} has no cycles to test. Name checkpoints instead: "
            f"`gecp registry show {run.id}` gives the run's."
        )
    if run.result and run.result["checkpoint"] != cycles[0]:
        return [cycles[0], run.result["checkpoint"]]
    log.info(f"Run {name} has returned no cycle, so its last cycle is compared with its base.")
    return [cycles[0], cycles[-1]]


def gains(before: Robustness, after: Robustness) -> dict[str, Gain]:
    tests = [_test(before, after, measure) for measure in MEASURES]
    corrected = holm([test.p_value for test in tests])
    return {
        measure: Gain(test.difference, test.interval, p_value)
        for measure, test, p_value in zip(MEASURES, tests, corrected, strict=True)
    }


def _test(before: Robustness, after: Robustness, measure: str) -> Gain:
    pairs = list(zip(before.analyses(measure), after.analyses(measure), strict=True))
    observed = fmean(new.score.value - old.score.value for old, new in pairs)
    by_set = (
        map(sub, new.resampled(RESAMPLES, 0), old.resampled(RESAMPLES, 0)) for old, new in pairs
    )
    return Gain(observed, *bootstrap_test(observed, [*map(fmean, zip(*by_set, strict=True))]))
