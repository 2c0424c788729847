"""Starts and resumes runs."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import tomli_w

from gecp.atomic import publishing
from gecp.console import clock, log
from gecp.corrector import Corrector
from gecp.errors import GecpError
from gecp.home import home
from gecp.runs.context import Context, Outcome
from gecp.runs.setup import Setup, resolve
from gecp.scores import Score
from gecp.settings import gather
from gecp.store import Cycle, Json, RunStore, find_checkpoint, open_store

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

    def to_json(self) -> Json:
        return {
            "run": self.id,
            "checkpoint": self.checkpoint,
            "path": str(self.path),
            "dev": self.dev.to_json(),
            "cycles": [asdict(cycle) for cycle in self.cycles],
            "remark": self.remark,
        }


Paths = str | Path | Sequence[str | Path]


def train(
    lang: str | None = None,
    method: str | None = None,
    *,
    model: str | None = None,
    backbone: str | Path | None = None,
    start: str | Path | None = None,
    train: Paths = (),
    tune: str | Path | None = None,
    dev: str | Path | None = None,
    text: Paths = (),
    budget: str | float | None = None,
    seed: int | None = None,
    tokenizer: str | None = None,
    aligner: str | None = None,
    recipe: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Run:
    """Train a corrector, as `gecp train` does. `start` is its `--from`, `settings` its `--set`."""
    started = time.monotonic()
    arguments: dict[str, Any] = {"lang": lang, "method": method, "model": model, "seed": seed}
    arguments |= {"budget": budget, "tokenizer": tokenizer, "aligner": aligner}
    for key, path in {"backbone": backbone, "from": start, "tune": tune, "dev": dev}.items():
        arguments[key] = path and str(path)
    for key, paths in {"train": train, "text": text}.items():
        arguments[key] = [str(paths)] if isinstance(paths, str | Path) else [*map(str, paths)]
    setup = resolve(gather(recipe, arguments, settings or {}))
    store, run = open_store(), secrets.token_hex(4)
    store.create_run(run, setup.to_json(), setup.data.fingerprints)
    budget = setup.settings.budget
    log.info(f"Run {run}" + (f", with a budget of {clock(budget)}." if budget else "."))
    return _execute(run, setup, store, started)


def resume(run: str) -> Run:
    """Finish an interrupted run. A finished one is returned as it is."""
    started = time.monotonic()
    store = open_store()
    record = store.run(run)
    if record.result is not None:
        return _from_result(record.id, record.result)
    setup = resolve(record.settings)
    for name, fingerprint in record.fingerprints.items():
        if setup.data.fingerprints.get(name) != fingerprint:
            raise GecpError(
                f"{name.partition(':')[2]} has changed since run {run} began. "
                "Restore it, or start a new run."
            )
    log.info(f"Resuming run {run} after {clock(record.seconds)}.")
    return _execute(record.id, setup, store, started - record.seconds)


def _execute(run: str, setup: Setup, store: RunStore, started: float) -> Run:
    go_on = f"`gecp resume {run}` goes on from the last saved step."
    with store.claim(run, time.monotonic() - started):
        try:
            context = Context(run, setup, store, started)
            result = _conclude(setup, context, setup.trainer.run(context))
            store.finish_run(run, result)
        except KeyboardInterrupt:
            log.info(f"Interrupted. {go_on}")
            raise
        except OSError as error:
            raise GecpError(
                f"Could not save under {home()}: {error.strerror or error}. Earlier checkpoints "
                f"are unharmed. Free some space or mend the permissions; then {go_on}"
            ) from error
    context.stages.tidy()
    budget, spent = setup.settings.budget, time.monotonic() - started
    if budget and spent > 1.05 * budget:
        log.warning(
            f"The run took {clock(spent)}, over its budget of {clock(budget)}. Loading, a first "
            "step and scoring cannot be cut short: give more time or a smaller --dev."
        )
    return _from_result(run, result)


def _conclude(setup: Setup, context: Context, outcome: Outcome) -> Json:
    best = outcome.best
    counts = best.score.counts
    if counts and counts.fn and not counts.tp + counts.fp:
        log.warning(
            f"The model makes no edit on {setup.data.dev.name}, which has errors. Train it longer "
            "(--budget), on more pairs with errors (--train, --text), or from another --backbone."
        )
    recipe = setup.to_json() | {"plan": context.plan}
    recipe.pop("budget", None)
    context.stages.path("repeat.toml").parent.mkdir(parents=True, exist_ok=True)
    with publishing(context.stages.path("repeat.toml")) as draft:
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


def _from_result(run: str, result: Json) -> Run:
    return Run(
        id=run,
        lang=result["lang"],
        checkpoint=result["checkpoint"],
        path=find_checkpoint(result["checkpoint"]).path,
        dev=Score.from_json(result["dev"]),
        cycles=tuple(Cycle(**cycle) for cycle in result["cycles"]),
        remark=result["remark"],
        samples=tuple((source, output) for source, output in result["samples"]),
    )
