"""Holds the claim on a run while its trainer works, and records how the run ended."""

import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import tomli_w

from gecp.checkpoints.lookup import locate_checkpoint
from gecp.checkpoints.store import CLEAN, Cycle, Json, RunStore
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.evaluation.benchmark import record_score
from gecp.evaluation.false_alarms import CleanText
from gecp.extensions.catalog import catalog
from gecp.system.atomic import atomic_write
from gecp.system.console import format_duration, log
from gecp.system.display import html_fields
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.ranks import Ranks
from gecp.training.baselines import Baseline
from gecp.training.context import Context, Outcome, Trainer
from gecp.training.setup import Setup
from gecp.training.tracking import Trackers

SAMPLES = 4
_SAMPLED_FROM = 40  # The sample corrections are drawn from this many erroneous dev sentences.


@dataclass(frozen=True)
class Run:
    """A finished run, as `gecp.train` and `gecp.resume` return it.

    Example:
        ```python
        run = gecp.train("en", train="train.tsv", dev="dev.tsv")
        print(run.dev.value, run.verdict)
        corrector = gecp.load(run.path)
        ```
    """

    id: str
    """The run's id in the registry."""
    lang: str
    """The language code."""
    checkpoint: str
    """The id of the checkpoint that the trainer selected, which is usually the best on dev."""
    path: Path
    """The folder of that checkpoint."""
    dev: Score
    """The score of that checkpoint on the dev set."""
    cycles: tuple[Cycle, ...]
    """The run's table of cycles. It is empty for a method without cycles."""
    remark: str
    """The trainer's remark, such as why it stopped."""
    samples: tuple[tuple[str, str], ...]
    """A few dev sentences, each with that checkpoint's correction."""
    baselines: tuple[Baseline, ...] = ()
    """The previous best and the checkpoint that the run started from, scored on the same dev
    set."""
    verdict: str = ""
    """A sentence that tells which checkpoint is `best` after this run."""
    false_alarms: Score | None = None
    """The share of the run's clean sentences that its checkpoint changes, except in reverse."""

    def to_json(self) -> Json:
        """Return the run as `gecp train --json` prints it."""
        return {
            "run": self.id,
            "checkpoint": self.checkpoint,
            "path": str(self.path),
            "dev": self.dev.to_json(),
            "cycles": [asdict(cycle) for cycle in self.cycles],
            "remark": self.remark,
            "baselines": [asdict(baseline) for baseline in self.baselines],
            "verdict": self.verdict,
            "false_alarms": self.false_alarms and self.false_alarms.to_json(),
        }

    def _repr_html_(self) -> str:
        cycles = (f"{c.cycle}. {c.phase}: {100 * c.value:.2f}" for c in self.cycles)
        fields = {
            "run": self.id,
            "checkpoint": self.checkpoint,
            f"dev {self.dev.metric}": f"{100 * self.dev.value:.2f}",
            "false alarms": self.false_alarms and f"{self.false_alarms.value:.1%}",
            "cycles": "\n".join(cycles),
            "samples": "\n".join(f"- {source}\n+ {output}" for source, output in self.samples),
            "remarks": f"{self.remark} {self.verdict}".strip(),
        }
        return html_fields(fields)


def execute(run: str, setup: Setup, store: RunStore, ranks: Ranks, started: float) -> Run:
    advice = f"`gecp resume {run}` goes on from the last saved step."
    with ExitStack() as stack:
        ranks.lead(lambda: stack.enter_context(store.claim(run, time.monotonic() - started)))
        try:
            folder = home_folder() / "runs" / run
            ranks.lead(lambda: folder.mkdir(parents=True, exist_ok=True))
            ranks.await_folder(folder)
            trackers = Trackers()
            opening = trackers.opened(setup.settings.track or (), run, setup.to_json())
            ranks.lead(lambda: stack.enter_context(opening))
            context = Context(run, setup, store, ranks, started, trackers)
            context.comparison.open()
            trainer: Trainer = catalog().load("trainer", setup.settings.method)()
            outcome = trainer.run(context)
            result = ranks.lead(lambda: _conclude(setup, context, outcome, store))
            baselines, verdict = context.comparison.decide(outcome.best.checkpoint, result.dev)
            record = _to_record(replace(result, baselines=tuple(baselines), verdict=verdict))
            ranks.lead(lambda: store.finish_run(run, record))
        except KeyboardInterrupt:
            log.info(f"Interrupted. {advice}")
            raise
        except OSError as error:
            raise GecpError(
                f"Could not save under {home_folder()}: {error.strerror or error}. Earlier "
                f"checkpoints are unharmed. Free some space or fix the permissions; then {advice}"
            ) from error
    ranks.lead(context.stages.tidy)
    budget, spent = setup.settings.budget, time.monotonic() - started
    if budget and spent > 1.05 * budget:
        log.warning(
            f"The run took {format_duration(spent)}, over its budget of "
            f"{format_duration(budget)}. Loading, a first step and scoring cannot be cut short: "
            "give more time or a smaller --dev."
        )
    return from_record(run, record)


def _conclude(setup: Setup, context: Context, outcome: Outcome, store: RunStore) -> Run:
    """Write the recipe that repeats the run, count false alarms, and correct a few samples."""
    best = outcome.best
    counts = best.score.counts
    if counts and counts.fn and not counts.tp + counts.fp:
        log.warning(
            f"The model makes no edit on {setup.data.dev.name}, which has errors. Train it longer "
            "(--budget), on more pairs with errors (--train, --text), or from another --backbone."
        )
    recipe = setup.to_json() | {"plan": context.plan}
    recipe = {key: value for key, value in recipe.items() if key not in ("budget", "name")}
    with atomic_write(context.stages.path("repeat.toml")) as draft:
        draft.write_text(tomli_w.dumps(recipe), encoding="utf-8")

    erroneous = [example for example in setup.benchmark.annotated if example.erroneous]
    shown = sorted(erroneous[:_SAMPLED_FROM], key=lambda example: len(example.source))[:16]
    corrector, alarms, clean = Corrector.open(best.checkpoint), best.false_alarms, setup.data.clean
    if alarms is None and clean.stats.sentences and not setup.settings.reverse:
        alarms = CleanText(clean).evaluate(corrector, None)
        record_score(store, best.checkpoint, clean, CLEAN, alarms, corrector.decoding)
    outputs = corrector.outputs(shown)
    changed = [(e.source, out) for e, out in zip(shown, outputs, strict=True) if e.source != out]
    lang, checkpoint, cycles = setup.toolkit.language.code, best.checkpoint, tuple(context.cycles)
    samples, remark = tuple(changed[:SAMPLES]), outcome.remark
    selected = checkpoint.id, checkpoint.path, best.score
    return Run(context.run, lang, *selected, cycles, remark, samples, false_alarms=alarms)


def _to_record(run: Run) -> Json:
    """Return the result that the registry stores. It has no path, because folders can move."""
    fields = {key: value for key, value in run.to_json().items() if key not in ("run", "path")}
    return {"lang": run.lang, **fields, "samples": run.samples}


def from_record(run: str, record: Json) -> Run:
    baselines, alarms = record.get("baselines", ()), record.get("false_alarms")
    return Run(
        id=run,
        lang=record["lang"],
        checkpoint=record["checkpoint"],
        path=locate_checkpoint(record["checkpoint"]).path,
        dev=Score.from_json(record["dev"]),
        cycles=tuple(Cycle(**cycle) for cycle in record["cycles"]),
        remark=record["remark"],
        samples=tuple((source, output) for source, output in record["samples"]),
        baselines=tuple(Baseline(**b | {"roles": tuple(b["roles"])}) for b in baselines),
        verdict=record.get("verdict", ""),
        false_alarms=alarms and Score.from_json(alarms),
    )
