"""Runs a study. A run's name is a hash of its settings and data, so a study can resume, grow, and
share runs with other studies."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import gecp
from gecp.plugin import find_checkpoint, log, unknown_name_error
from gecp.plugin.attacks import check_attacks
from gecp.plugin.runs import (
    check_settings,
    flatten_settings,
    merge_settings,
    train_once,
)
from gecp_csa.studies.summary import Result, Summariser
from gecp_csa.studies.variants import BASE, Settings, expand, is_control, matched_variant, point_of

_BASE_ONLY = "backbone", "text", "teacher", "unlabelled", "budget", "plan", "noise", "stages"
"""These settings apply only to training the base model."""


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
    decoding: Mapping[str, Any] | None = None,
) -> list[Result]:
    """Post-train one base model in several ways, and compare the results over seeds.

    Finished runs are reused, so the same call continues an interrupted study.

    Args:
        settings: The settings of `gecp train` for every run, with dotted keys. `train` and `dev`
            are required. `from` names the base model. Without it, a base model is trained.
        variants: The names of variants or methods, or a mapping from names to settings. The
            default is `self`, `hard` and `control`, or only `self` if there are sweeps.
        recipe: A recipe with further settings for every run.
        sweeps: The values to try for each setting. Every variant runs with every combination.
        seeds: The number of runs of each variant.
        against: The variant that the others are compared with. The default is the control if
            there is one, and otherwise the base model.
        data: The data to score on. The default is the dev set.
        attacks: The attacks to score under. The default is the language's attacks.
        files: Attacked sets to score on, by name.
        attack_train: The pairs that attacks learn from. The default is the first training file.
        decoding: Decoding settings for the reported scores, such as `{"beam": 5}`. They do not
            change the runs.

    Returns:
        A result for the base model, and then one for each variant.

    Raises:
        GecpError: If an argument or a setting is wrong. This is checked before any training.

    Example:
        ```python
        settings = {"lang": "en", "train": "train.m2", "dev": "dev.m2", "csa.cycles": 3}
        for result in gecp_csa.study(settings, ["self", "control"], attacks=["mapping"]):
            print(result.variant, result.clean.mean, result.reprojected.mean)
        ```
    """
    overrides = {key: _paths_to_str(value) for key, value in settings.items()}
    common = flatten_settings(merge_settings(recipe, {}, overrides))
    compared = expand(variants, sweeps or {})
    _check(common, compared, seeds, against)
    start = find_checkpoint(common["from"], common.get("lang")) if "from" in common else None
    lang = start.manifest.lang if start else common.get("lang")
    scored_on = gecp.read_corpus(data or common["dev"])
    train = common["train"]
    attack_train = attack_train or (train if isinstance(train, str) else train[0])
    attacks = check_attacks(lang, attacks, files, attack_train, scored_on)

    if start is None:
        start = find_checkpoint(_run(BASE, common | {"method": "supervised"}).checkpoint)
    shared = {k: v for k, v in common.items() if k.partition(".")[0] not in _BASE_ONLY}
    if "from" in common and (unused := sorted(common.keys() - shared.keys())):
        log.warning(f"With --from no base is trained, so nothing uses {', '.join(unused)}.")
    # A threshold tuned anew on clean text would decide the comparison under attack.
    shared = {"threshold": start.manifest.threshold} | shared | {"from": str(start.path)}
    sets: dict[str, Any] = {
        "attacks": attacks,
        "files": files,
        "train": attack_train,
        "reuse": True,
    }

    def measured(paths: Sequence[Path]) -> list[gecp.Robustness]:
        return gecp.robustness(paths, scored_on, victim=start.path, decoding=decoding, **sets)

    by_path = {start.path: measured([start.path])[0]}  # An attack can fail, so this is first.
    runs: dict[str, list[gecp.Run]] = {title: [] for title in compared}
    for seed in range(seeds):
        for title in sorted(compared, key=lambda title: is_control(compared[title])):
            variant = compared[title]
            if is_control(shared | variant):
                matched = matched_variant(title, compared)
                variant = compared[matched] | variant | {"csa.steps_of": runs[matched][seed].id}
            runs[title].append(_run(f"{title}, seed {seed}", shared | variant | {"seed": seed}))

    paths = dict.fromkeys(run.path for title in runs for run in runs[title])
    by_path |= zip(paths, measured(list(paths)), strict=True)
    reports = {title: [by_path[run.path] for run in runs[title]] for title in runs}
    summariser = Summariser({BASE: [by_path[start.path]]} | reports)
    return [
        summariser.result(title, against or _reference(title, compared), runs.get(title, []))
        for title in (BASE, *compared)
    ]


def _check(
    common: Settings, compared: dict[str, Settings], seeds: int, against: str | None
) -> None:
    """Refuse a wrong study before any time is spent on training."""
    if not {"train", "dev"} <= common.keys():
        raise gecp.GecpError("A study needs --train and --dev, which all its runs share.")
    if common.get("from") == "best":
        raise gecp.GecpError("A study's own runs change `best`. Give --from that checkpoint's id.")
    if seeds < 1:
        raise gecp.GecpError("A study needs one seed or more.")
    if against not in (None, BASE, *compared):
        raise unknown_name_error("variant", str(against), [BASE, *compared])
    for title, variant in compared.items():
        steps_of = {"csa.steps_of": matched_variant(title, compared)} if is_control(variant) else {}
        check_settings(merge_settings(None, {}, common | variant | steps_of))


def _run(title: str, settings: Settings) -> gecp.Run:
    """Train, resume or reuse the run with these settings."""
    log.info(f"Study: {title}.")
    return train_once("study", settings)


def _reference(title: str, compared: Mapping[str, Settings]) -> str:
    """Return the control at the same point of the sweep, or else the base."""
    controls = (t for t in compared if is_control(compared[t]) and point_of(t) == point_of(title))
    return next((control for control in controls if title not in (control, BASE)), BASE)


def _paths_to_str(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_paths_to_str, value)]
    return str(value) if isinstance(value, Path) else value
