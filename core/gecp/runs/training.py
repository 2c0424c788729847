"""Starts and resumes runs."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import tomli_w

from gecp.atomic import publishing
from gecp.console import clock, log
from gecp.corrector import Corrector
from gecp.errors import GecpError
from gecp.home import home
from gecp.ranks import Ranks, join
from gecp.runs.context import Context, Outcome
from gecp.runs.setup import Setup, resolve
from gecp.scores import Score
from gecp.settings import flattened, gather
from gecp.store import Cycle, Json, RunRecord, RunStore, locate_checkpoint, named_id, open_store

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
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Run:
    """Train a corrector, as `gecp train` does. `start` is its `--from`, `settings` its `--set`."""
    started = time.monotonic()
    arguments: dict[str, Any] = {"lang": lang, "method": method, "model": model, "seed": seed}
    arguments |= {"budget": budget, "tokenizer": tokenizer, "aligner": aligner, "name": name}
    for key, path in {"backbone": backbone, "from": start, "tune": tune, "dev": dev}.items():
        arguments[key] = path and str(path)
    for key, paths in {"train": train, "text": text}.items():
        arguments[key] = [str(paths)] if isinstance(paths, str | Path) else [*map(str, paths)]
    values, ranks = gather(recipe, arguments, settings or {}), join()
    if ranks.size > 1:
        ranks.lead(lambda: bool(open_store()))  # Only the leader creates or migrates a registry.
    name = str(values.get("name") or "")  # A recipe may have it too.
    earlier = ranks.lead(lambda: open_store().find_run(named_id(name))) if name else None
    if earlier and values.get("from") == "best":  # which the run itself may have changed
        values["from"] = earlier.settings.get("from")
    setup, store = resolve(values), open_store()
    if earlier:
        if other := _first_difference(earlier.settings, setup.to_json()):
            raise GecpError(
                f"The run {name!r} exists, with another {other}. Give another --name, or finish "
                f"that run with `gecp resume {earlier.id}`."
            )
        return _go_on(earlier, lambda: setup, store, ranks, started)
    run = ranks.share(named_id(name) if name else secrets.token_hex(4))
    _check_agreement(setup, ranks)
    ranks.lead(lambda: store.create_run(run, setup.to_json(), setup.data.fingerprints))
    budget = setup.settings.budget
    log.info(f"Run {run}" + (f", with a budget of {clock(budget)}." if budget else "."))
    return _execute(run, setup, store, ranks, started)


def resume(run: str) -> Run:
    """Finish an interrupted run, given its id or name. A finished one is returned as it is."""
    started, ranks = time.monotonic(), join()
    record = ranks.lead(lambda: open_store().run(run))
    return _go_on(record, lambda: resolve(record.settings), open_store(), ranks, started)


def _go_on(
    record: RunRecord, set_up: Callable[[], Setup], store: RunStore, ranks: Ranks, started: float
) -> Run:
    if record.status == "abandoned":
        raise GecpError(f"`gecp registry gc` has removed run {record.id}'s files. Start a new run.")
    if record.result is not None:
        log.info(f"Run {record.id} has finished already.")
        return _from_result(record.id, record.result)
    setup = set_up()
    for name, fingerprint in record.fingerprints.items():
        if setup.data.fingerprints.get(name) != fingerprint:
            raise GecpError(
                f"{name.partition(':')[2]} has changed since run {record.id} began. "
                "Restore it, or start a new run."
            )
    log.info(f"Resuming run {record.id} after {clock(record.seconds)}.")
    return _execute(record.id, setup, store, ranks, started - record.seconds)


def _first_difference(one: Json, other: Json) -> str | None:
    ours, theirs = flattened(one), flattened(other)
    return next((key for key in sorted(ours | theirs) if ours.get(key) != theirs.get(key)), None)


def _check_agreement(setup: Setup, ranks: Ranks) -> None:
    first, *others = ranks.gather(setup.to_json() | {"data": setup.data.fingerprints})
    for rank, other in enumerate(others, 1):
        if key := _first_difference(first, other):
            raise GecpError(
                f"Rank {rank} and rank 0 differ in {key}. Give all the same command and files."
            )


def _execute(run: str, setup: Setup, store: RunStore, ranks: Ranks, started: float) -> Run:
    go_on = f"`gecp resume {run}` goes on from the last saved step."
    with ExitStack() as stack:
        ranks.lead(lambda: stack.enter_context(store.claim(run, time.monotonic() - started)))
        try:
            folder = home() / "runs" / run
            ranks.lead(lambda: folder.mkdir(parents=True, exist_ok=True))
            ranks.await_folder(folder)
            context = Context(run, setup, store, ranks, started)
            outcome = setup.trainer.run(context)
            result = ranks.lead(lambda: _conclude(setup, context, outcome))
            ranks.lead(lambda: store.finish_run(run, result))
        except KeyboardInterrupt:
            log.info(f"Interrupted. {go_on}")
            raise
        except OSError as error:
            raise GecpError(
                f"Could not save under {home()}: {error.strerror or error}. Earlier checkpoints "
                f"are unharmed. Free some space or mend the permissions; then {go_on}"
            ) from error
    ranks.lead(context.stages.tidy)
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
    recipe = {key: value for key, value in recipe.items() if key not in ("budget", "name")}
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
        path=locate_checkpoint(result["checkpoint"]).path,
        dev=Score.from_json(result["dev"]),
        cycles=tuple(Cycle(**cycle) for cycle in result["cycles"]),
        remark=result["remark"],
        samples=tuple((source, output) for source, output in result["samples"]),
    )
