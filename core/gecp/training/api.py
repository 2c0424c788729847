"""Starts and resumes runs."""

import logging
import os
import secrets
import time
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from gecp.checkpoints.store import Json, RunRecord, open_store, run_id_of_name
from gecp.corpora.memory import Data, as_file, as_files, as_text_file, as_text_files
from gecp.extensions.catalog import catalog
from gecp.system.console import format_duration, log
from gecp.system.errors import GecpError
from gecp.system.options import Options, flatten_settings
from gecp.system.ranks import Ranks
from gecp.training.execution import Run, execute, from_record
from gecp.training.settings import NoiseOptions, Settings, merge_settings
from gecp.training.setup import Setup, resolve_settings

Texts = str | Path | Iterable[Any]


def train(
    lang: str | None = None,
    method: str | None = None,
    *,
    model: str | None = None,
    backbone: str | Path | None = None,
    start: str | Path | None = None,
    train: Data = (),
    tune: Data | None = None,
    dev: Data | None = None,
    text: Texts = (),
    teacher: str | Path | None = None,
    unlabelled: Texts = (),
    clean: str | Path | Iterable[str] | None = None,
    budget: str | float | None = None,
    seed: int | None = None,
    tokenizer: str | None = None,
    aligner: str | None = None,
    recipe: str | Path | None = None,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Run:
    """Train a corrector, as `gecp train` does, and register its checkpoints.

    The run pre-trains on synthetic errors in `text`, trains on `train`, and fine-tunes on `tune`,
    leaving out the stages that have no data. Without any data, it learns from the language's
    starter corpus for ten minutes. An interrupted run can be finished with `gecp.resume`. The
    arguments override the recipe, and `settings` overrides both.

    Args:
        lang: The language code, such as `"en"`. It may also come from the recipe or from `start`.
        method: The trainer, such as `"supervised"` (the default) or `"csa"`.
        model: The architecture, such as `"tagger"` (the default), `"seq2seq"` or `"esdesc"`.
        backbone: The hub name or folder of a pretrained model to start from.
        start: A checkpoint to continue from, as `--from` names it.
        train: One or more files, or data sets' names, of pairs of a source and its correction.
            Here and for `tune` and `dev`, pairs in memory may stand for a file.
        tune: A small set of high-quality pairs for the last stage.
        dev: The pairs on which thresholds and checkpoints are selected. By default, some of the
            training pairs are held out.
        text: One or more files of clean text, from which synthetic pairs are made. Here and for
            `unlabelled`, a column of a frame or an inner list of sentences may stand for a file.
        teacher: A checkpoint whose corrections of `unlabelled` the model learns from.
        unlabelled: One or more files of sentences, with errors, for the teacher to correct.
        clean: A file or a list of correct sentences. The threshold is chosen so that at most 5%
            of them are changed, or the share in the setting `max_false_alarms`.
        budget: The wall time of the whole run, in seconds or as a string such as `"1h30m"`.
        seed: The seed of all random choices. The default is 0.
        tokenizer: The name of a tokenizer to use instead of the language's.
        aligner: The name of an aligner to use instead of the language's.
        recipe: A recipe's name, such as `"cpu-hour"`, or a TOML file of settings.
        name: A name for the run. The same call again resumes that run, or returns its result.
        settings: Any settings, with dotted keys as `--set` takes them, such as `{"csa.cycles": 3}`.

    Returns:
        The finished run, with the checkpoint that it selected and that checkpoint's dev score.

    Raises:
        GecpError: A setting or a file is wrong, or a run of that name has other settings.

    Example:
        ```python
        run = gecp.train("en", "csa", train="train.tsv", dev="dev.tsv", budget="30m")
        print(run.dev.value)
        corrector = gecp.load(run.checkpoint)
        ```
    """
    started = time.monotonic()
    arguments: dict[str, Any] = {"lang": lang, "method": method, "model": model, "seed": seed}
    arguments |= {"budget": budget, "tokenizer": tokenizer, "aligner": aligner, "name": name}
    files = {"backbone": backbone, "from": start, "teacher": teacher}
    for key, path in files.items():
        arguments[key] = path and str(path)
    for key, pairs in {"tune": tune, "dev": dev}.items():
        arguments[key] = None if pairs is None else as_file(pairs)
    arguments["train"] = as_files(train)
    for key, paths in {"text": text, "unlabelled": unlabelled}.items():
        arguments[key] = as_text_files(paths)
    arguments["clean"] = None if clean is None else as_text_file(clean)
    values, ranks = merge_settings(recipe, arguments, settings or {}), join_ranks()
    if ranks.size > 1:
        ranks.lead(lambda: bool(open_store()))  # Only the leader creates or migrates a registry.
    name = str(values.get("name") or "")  # The name may come from a recipe.
    earlier = ranks.lead(lambda: open_store().find_run(run_id_of_name(name))) if name else None
    if earlier:
        for key in ("from", "teacher"):
            if values.get(key) == "best":  # The run itself may have changed `best` since.
                values[key] = earlier.settings.get(key)
        values = _with_earlier(values, earlier.settings)
    setup, store = resolve_settings(values), open_store()
    if earlier:
        # Resolving the stored settings again fills in the settings that gecp has gained since.
        is_same = earlier.settings == setup.to_json()
        stored = earlier.settings if is_same else resolve_settings(_stored(earlier)).to_json()
        if other := _first_difference(stored, setup.to_json()):
            raise GecpError(
                f"The run {name!r} exists, with another {other}. Give another --name, or finish "
                f"that run with `gecp resume {earlier.id}`."
            )
        return _resume(earlier, ranks, started, setup)
    run = ranks.share(run_id_of_name(name) if name else secrets.token_hex(4))
    _check_agreement(setup, ranks)
    ranks.lead(lambda: store.create_run(run, setup.to_json(), setup.data.fingerprints))
    budget = setup.settings.budget
    log.info(f"Run {run}" + (f", with a budget of {format_duration(budget)}." if budget else "."))
    return execute(run, setup, store, ranks, started)


def resume(run: str) -> Run:
    """Finish an interrupted run from its last saved step.

    Finished stages are not repeated, and the time that was spent counts against the run's budget.

    Args:
        run: The run's id or name. If the run has finished already, its result is returned.

    Returns:
        The finished run.

    Raises:
        GecpError: The run is unknown or still running, its files were removed, or one of its
            corpora has changed.

    Example:
        ```python
        run = gecp.resume("my-run")
        print(run.checkpoint)
        ```
    """
    started, ranks = time.monotonic(), join_ranks()
    return _resume(ranks.lead(lambda: open_store().run(run)), ranks, started)


def _stored(record: RunRecord) -> Json:
    return _with_earlier(record.settings, record.settings)


def _with_earlier(values: Json, stored: Json) -> Json:
    """Fill in each setting that gecp has gained since a run was stored, with the value under which
    that run's snapshots still fit and its result stays the same."""

    def lacking(options: type[Options], section: Json) -> Json:
        return {key: value for key, value in options.earlier.items() if key not in section}

    sections: dict[str, type[Options]] = {"noise": NoiseOptions}
    for kind in ("model", "trainer"):
        for name in catalog().specs(kind).keys() & stored.keys():
            sections[name] = catalog().load(kind, name).options
    values = lacking(Settings, stored) | values
    for name, options in sections.items():
        gained, section = lacking(options, stored.get(name, {})), values.get(name, {})
        if gained and isinstance(section, dict):
            values[name] = gained | section
    return values


def _resume(record: RunRecord, ranks: Ranks, started: float, setup: Setup | None = None) -> Run:
    if record.status == "abandoned":
        raise GecpError(f"`gecp registry gc` has removed run {record.id}'s files. Start a new run.")
    if record.result is not None:
        log.info(f"Run {record.id} has finished already.")
        return from_record(record.id, record.result)
    setup = setup or resolve_settings(_stored(record))
    for name, fingerprint in record.fingerprints.items():
        if setup.data.fingerprints.get(name) != fingerprint:
            raise GecpError(
                f"{name.partition(':')[2]} has changed since run {record.id} began. "
                "Restore it, or start a new run."
            )
    log.info(f"Resuming run {record.id} after {format_duration(record.seconds)}.")
    return execute(record.id, setup, open_store(), ranks, started - record.seconds)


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
    """Connect to the other processes, if a launcher such as torchrun has started any."""
    if os.environ.get("WORLD_SIZE", "1") == "1":
        return Ranks()
    ranks: Ranks = catalog().load("transport", "torch")()
    if not ranks.leads:
        log.setLevel(logging.ERROR)
    return ranks
