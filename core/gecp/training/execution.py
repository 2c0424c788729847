"""Owns a run while its trainer works, and records how it ended."""

import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

import tomli_w

from gecp.checkpoints.lookup import locate_checkpoint
from gecp.checkpoints.store import Cycle, Json, RunStore
from gecp.corpora.scores import Score
from gecp.correction.corrector import Corrector
from gecp.extensions.catalog import catalog
from gecp.system.atomic import atomic_write
from gecp.system.console import format_duration, log
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.ranks import Ranks
from gecp.training.baselines import Baseline
from gecp.training.context import Context, Outcome, Trainer
from gecp.training.setup import Setup

SAMPLES = 4
_SAMPLED_FROM = 40  # dev sentences


@dataclass(frozen=True)
class Run:
    """A finished run, and the checkpoint of it that scored best on dev."""

    id: str
    lang: str
    checkpoint: str
    path: Path
    dev: Score
    cycles: tuple[Cycle, ...]
    remark: str
    samples: tuple[tuple[str, str], ...]
    """A few dev sentences, and how that checkpoint corrects them."""
    baselines: tuple[Baseline, ...] = ()
    """The reigning best and the checkpoint that the run started from, on the same dev set."""
    verdict: str = ""
    """What became of `best`."""

    def to_json(self) -> Json:
        return {
            "run": self.id,
            "checkpoint": self.checkpoint,
            "path": str(self.path),
            "dev": self.dev.to_json(),
            "cycles": [asdict(cycle) for cycle in self.cycles],
            "remark": self.remark,
            "baselines": [asdict(baseline) for baseline in self.baselines],
            "verdict": self.verdict,
        }


def execute(run: str, setup: Setup, store: RunStore, ranks: Ranks, started: float) -> Run:
    go_on = f"`gecp resume {run}` goes on from the last saved step."
    with ExitStack() as stack:
        ranks.lead(lambda: stack.enter_context(store.claim(run, time.monotonic() - started)))
        try:
            folder = home_folder() / "runs" / run
            ranks.lead(lambda: folder.mkdir(parents=True, exist_ok=True))
            ranks.await_folder(folder)
            context = Context(run, setup, store, ranks, started)
            context.comparison.open()
            trainer: Trainer = catalog().load("trainer", setup.settings.method)()
            outcome = trainer.run(context)
            result = ranks.lead(lambda: _conclude(setup, context, outcome))
            baselines, verdict = context.comparison.decide(
                outcome.best.checkpoint, outcome.best.score
            )
            result |= {"baselines": [*map(asdict, baselines)], "verdict": verdict}
            ranks.lead(lambda: store.finish_run(run, result))
        except KeyboardInterrupt:
            log.info(f"Interrupted. {go_on}")
            raise
        except OSError as error:
            raise GecpError(
                f"Could not save under {home_folder()}: {error.strerror or error}. Earlier "
                f"checkpoints are unharmed. Free some space or mend the permissions; then {go_on}"
            ) from error
    ranks.lead(context.stages.tidy)
    budget, spent = setup.settings.budget, time.monotonic() - started
    if budget and spent > 1.05 * budget:
        log.warning(
            f"The run took {format_duration(spent)}, over its budget of "
            f"{format_duration(budget)}. Loading, a first step and scoring cannot be cut short: "
            "give more time or a smaller --dev."
        )
    return from_result(run, result)


def _conclude(setup: Setup, context: Context, outcome: Outcome) -> Json:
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
    outputs = Corrector.open(best.checkpoint).outputs(shown)
    changed = [(e.source, out) for e, out in zip(shown, outputs, strict=True) if e.source != out]
    return {
        "lang": setup.settings.lang,
        "checkpoint": best.checkpoint.id,
        "dev": best.score.to_json(),
        "cycles": [asdict(cycle) for cycle in context.cycles],
        "remark": outcome.remark,
        "samples": changed[:SAMPLES],
    }


def from_result(run: str, result: Json) -> Run:
    return Run(
        id=run,
        lang=result["lang"],
        checkpoint=result["checkpoint"],
        path=locate_checkpoint(result["checkpoint"]).path,
        dev=Score.from_json(result["dev"]),
        cycles=tuple(Cycle(**cycle) for cycle in result["cycles"]),
        remark=result["remark"],
        samples=tuple((source, output) for source, output in result["samples"]),
        baselines=tuple(
            Baseline(**own | {"roles": tuple(own["roles"])}) for own in result.get("baselines", ())
        ),
        verdict=result.get("verdict", ""),
    )
