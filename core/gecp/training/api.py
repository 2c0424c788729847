"""Starts and resumes runs."""

import logging
import os
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gecp.checkpoints.store import Json, RunRecord, RunStore, open_store, run_id_of_name
from gecp.extensions.catalog import catalog
from gecp.system.console import format_duration, log
from gecp.system.errors import GecpError
from gecp.system.options import flatten_settings
from gecp.system.ranks import Ranks
from gecp.training.execution import Run, execute, from_result
from gecp.training.settings import merge_settings
from gecp.training.setup import Setup, resolve_settings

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
    values, ranks = merge_settings(recipe, arguments, settings or {}), join_ranks()
    if ranks.size > 1:
        ranks.lead(lambda: bool(open_store()))  # Only the leader creates or migrates a registry.
    name = str(values.get("name") or "")  # A recipe may have it too.
    earlier = ranks.lead(lambda: open_store().find_run(run_id_of_name(name))) if name else None
    if earlier and values.get("from") == "best":  # which the run itself may have changed
        values["from"] = earlier.settings.get("from")
    if earlier:
        values.setdefault("normalize", _stored(earlier)["normalize"])
    setup, store = resolve_settings(values), open_store()
    if earlier:
        # Resolved again, its settings have the defaults of any that gecp has gained since.
        is_same = earlier.settings == setup.to_json()
        stored = earlier.settings if is_same else resolve_settings(_stored(earlier)).to_json()
        if other := _first_difference(stored, setup.to_json()):
            raise GecpError(
                f"The run {name!r} exists, with another {other}. Give another --name, or finish "
                f"that run with `gecp resume {earlier.id}`."
            )
        return _go_on(earlier, lambda: setup, store, ranks, started)
    run = ranks.share(run_id_of_name(name) if name else secrets.token_hex(4))
    _check_agreement(setup, ranks)
    ranks.lead(lambda: store.create_run(run, setup.to_json(), setup.data.fingerprints))
    budget = setup.settings.budget
    log.info(f"Run {run}" + (f", with a budget of {format_duration(budget)}." if budget else "."))
    return execute(run, setup, store, ranks, started)


def resume(run: str) -> Run:
    """Finish an interrupted run, given its id or name. A finished one is returned as it is."""
    started, ranks = time.monotonic(), join_ranks()
    record = ranks.lead(lambda: open_store().run(run))
    return _go_on(record, lambda: resolve_settings(_stored(record)), open_store(), ranks, started)


def _stored(record: RunRecord) -> Json:
    """A run from before `normalize` must go on with the same items that its snapshots have seen."""
    return {"normalize": False} | record.settings


def _go_on(
    record: RunRecord, set_up: Callable[[], Setup], store: RunStore, ranks: Ranks, started: float
) -> Run:
    if record.status == "abandoned":
        raise GecpError(f"`gecp registry gc` has removed run {record.id}'s files. Start a new run.")
    if record.result is not None:
        log.info(f"Run {record.id} has finished already.")
        return from_result(record.id, record.result)
    setup = set_up()
    for name, fingerprint in record.fingerprints.items():
        if setup.data.fingerprints.get(name) != fingerprint:
            raise GecpError(
                f"{name.partition(':')[2]} has changed since run {record.id} began. "
                "Restore it, or start a new run."
            )
    log.info(f"Resuming run {record.id} after {format_duration(record.seconds)}.")
    return execute(record.id, setup, store, ranks, started - record.seconds)


def _first_difference(one: Json, other: Json) -> str | None:
    ours, theirs = flatten_settings(one), flatten_settings(other)
    return next((key for key in sorted(ours | theirs) if ours.get(key) != theirs.get(key)), None)


def _check_agreement(setup: Setup, ranks: Ranks) -> None:
    first, *others = ranks.gather(setup.to_json() | {"data": setup.data.fingerprints})
    for rank, other in enumerate(others, 1):
        if key := _first_difference(first, other):
            raise GecpError(
                f"Rank {rank} and rank 0 differ in {key}. Give all the same command and files."
            )


@cache
def join_ranks() -> Ranks:
    """Meet the other processes, if a launcher such as torchrun has started any."""
    if os.environ.get("WORLD_SIZE", "1") == "1":
        return Ranks()
    ranks: Ranks = catalog().load("transport", "torch")()
    if not ranks.leads:
        log.setLevel(logging.ERROR)
    return ranks
