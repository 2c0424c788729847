"""Runs a study. Each run is named for all that decides it, so a study resumes, grows, and shares
its runs with other studies."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import gecp
from gecp.plugin import catalog, find_checkpoint, log, unknown_name_error
from gecp.plugin.attacks import check_attacks
from gecp.plugin.runs import (
    check_settings,
    flatten_settings,
    merge_settings,
    open_store,
    resolve_settings,
    run_id_of_name,
)
from gecp_csa.sets import improvement_per_score
from gecp_csa.studies.summary import MEASURES, Result, Summariser
from gecp_csa.studies.variants import BASE, Settings, expand, is_control, pacemaker, point_of

_OF_THE_BASE = "backbone", "text", "budget", "plan", "noise", "stages"


def study(
    settings: Mapping[str, Any],
    variants: Sequence[str] | Mapping[str, Settings] = (),
    *,
    recipe: str | Path | None = None,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    seeds: int = 3,
    against: str | None = None,
    data: str | Path | None = None,
    attacks: Sequence[str] | None = None,
    files: Mapping[str, str | Path] | None = None,
    attack_train: str | Path | None = None,
) -> list[Result]:
    """`settings` are those of `gecp train`, with dotted keys. Without `data`, it scores on dev."""
    common = flatten_settings(
        merge_settings(recipe, {}, {k: _plain(v) for k, v in settings.items()})
    )
    compared = expand(variants, sweeps or {})
    _check(common, compared, seeds, against)
    start = find_checkpoint(common["from"], common.get("lang")) if "from" in common else None
    lang = start.manifest.lang if start else common.get("lang")
    scored_on = gecp.read_corpus(data or common["dev"])
    attack_train = attack_train or _listed(common["train"])[0]
    attacks = check_attacks(lang, attacks, files, attack_train, scored_on)

    if start is None:
        start = find_checkpoint(_run(BASE, _used(common | {"method": "supervised"})).checkpoint)
    shared = {k: v for k, v in common.items() if k.partition(".")[0] not in _OF_THE_BASE}
    if "from" in common and (unused := sorted(common.keys() - shared.keys())):
        log.warning(f"With --from no base is trained, so nothing uses {', '.join(unused)}.")
    # A threshold tuned anew on clean text would decide the comparison under attack.
    shared = {"threshold": start.manifest.threshold} | shared | {"from": str(start.path)}
    sets: dict[str, Any] = {"attacks": attacks, "files": files, "train": attack_train}

    def measured(paths: Sequence[Path]) -> list[gecp.Robustness]:
        return gecp.robustness(paths, scored_on, victim=start.path, reuse=True, **sets)

    by_path = {start.path: measured([start.path])[0]}  # first, since an attack can fail
    runs: dict[str, list[gecp.Run]] = {title: [] for title in compared}
    for seed in range(seeds):
        for title in sorted(compared, key=lambda title: is_control(compared[title])):
            own = shared | compared[title] | {"seed": seed}
            if is_control(own):
                own["csa.steps_of"] = runs[pacemaker(title, compared)][seed].id
            runs[title].append(_run(f"{title}, seed {seed}", _used(own)))

    paths = dict.fromkeys(run.path for own in runs.values() for run in own)
    by_path |= zip(paths, measured(list(paths)), strict=True)
    reports = {title: [by_path[run.path] for run in own] for title, own in runs.items()}
    reports, summariser = {BASE: [by_path[start.path]]} | reports, Summariser()
    return [
        _result(
            title, against or _reference(title, compared), runs.get(title, []), reports, summariser
        )
        for title in reports
    ]


def _check(
    common: Settings, compared: dict[str, Settings], seeds: int, against: str | None
) -> None:
    """All that can be refused is, before hours are spent."""
    if not {"train", "dev"} <= common.keys():
        raise gecp.GecpError("A study needs --train and --dev, which all its runs share.")
    if common.get("from") == "best":
        raise gecp.GecpError("A study's own runs change `best`. Give --from that checkpoint's id.")
    if seeds < 1:
        raise gecp.GecpError("A study needs one seed or more.")
    if against not in (None, BASE, *compared):
        raise unknown_name_error("variant", str(against), [BASE, *compared])
    for title, own in compared.items():
        pace = {"csa.steps_of": pacemaker(title, compared)} if is_control(own) else {}
        check_settings(merge_settings(None, {}, common | own | pace))


def _used(settings: Settings) -> Settings:
    """Without the settings of other methods, so that they make no other run of it."""
    others = catalog().specs("trainer").keys() - {settings["method"]}
    return {k: v for k, v in settings.items() if k.partition(".")[0] not in others and k != "name"}


def _run(title: str, settings: Settings) -> gecp.Run:
    log.info(f"Study: {title}.")
    log.disabled, was_disabled = True, log.disabled  # The run itself gives these notices.
    try:
        setup = resolve_settings(merge_settings(None, {}, settings))
    finally:
        log.disabled = was_disabled
    given = {
        key: value for key, value in flatten_settings(setup.to_json()).items() if key in settings
    }
    identity = json.dumps([given, setup.data.fingerprints], sort_keys=True)
    name = f"study {run_id_of_name(identity)}"
    return gecp.train(name=name, settings=settings)


def _reference(title: str, compared: Mapping[str, Settings]) -> str:
    """The control at the same point of the sweep, and for that one the base."""
    controls = (
        t for t, own in compared.items() if is_control(own) and point_of(t) == point_of(title)
    )
    return next((control for control in controls if title not in (control, BASE)), BASE)


def _result(
    title: str,
    against: str,
    runs: Sequence[gecp.Run],
    reports: Mapping[str, Sequence[gecp.Robustness]],
    summariser: Summariser,
) -> Result:
    own, other = reports[title], () if against == title else reports[against]
    measures = {name: summariser.measure(name, own, other) for name in MEASURES}
    gains = {n: m.mean - summariser.measure(n, reports[BASE], ()).mean for n, m in measures.items()}
    stages = (open_store().stages(run.id).values() for run in runs)
    steps = [sum(stage.get("steps", 0) for stage in results) for results in stages]
    mined = [sum(c.trained_on or 0 for c in run.cycles if c.failures is not None) for run in runs]
    sentences = fmean(mined or [0])
    return Result(
        variant=title,
        against=against if other else None,
        runs=tuple(run.id for run in runs),
        checkpoints=tuple(report.checkpoint for report in own),
        steps=fmean(steps or [0]),
        sentences=sentences,
        ips={
            n: improvement_per_score(round(sentences), g) if sentences else None
            for n, g in gains.items()
        },
        **measures,
    )


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return str(value) if isinstance(value, Path) else value


def _listed(value: Any) -> Sequence[str]:
    return [value] if isinstance(value, str) else list(value)
