"""The named variants that a study can compare, and sweeps over settings."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from gecp import GecpError
from gecp.plugin import catalog, unknown_name_error

Settings = dict[str, Any]

BASE = "base"
PAPER: Settings = {"csa.variant": "self", "csa.attacked": 0, "csa.average": False}
"""These settings make the cycles of `csa` train as the paper's do."""
_ABLATIONS: dict[str, Settings] = {
    "self": {"csa.variant": "self"},
    "hard": {"csa.variant": "hard"},
    "distill": {"csa.variant": "distill"},
    "dir": {"csa.variant": "hard", "csa.direct": True},
    "unlearned": {"csa.subset": "unlearned"},
    "unlearned-reversed": {"csa.subset": "unlearned", "csa.reverse_pairs": True},
    "uncertain": {"csa.subset": "uncertain"},
    "retrain": {"csa.control": "epochs"},
    "replay": {"csa.replay": 1},
    "noised": {"csa.variant": "hard", "csa.noise": 0.1},
}
NAMED = {name: PAPER | settings for name, settings in _ABLATIONS.items()}
NAMED["control"] = {"csa.control": "steps"}  # Its other settings are those of its matched variant.
DEFAULT = "self", "hard", "control"


def expand(
    variants: Sequence[str] | Mapping[str, Settings], sweeps: Mapping[str, Sequence[Any]]
) -> dict[str, Settings]:
    """Return the settings of each variant at each combination of swept values, by title."""
    names = variants or (("self",) if sweeps else DEFAULT)
    given = names if isinstance(names, Mapping) else {name: named(name) for name in names}
    if BASE in given:
        raise GecpError(f"Every study has its {BASE}. Give the variant another name.")
    for key, values in sweeps.items():
        if key == "seed" or isinstance(values, str) or not values:
            raise GecpError(f"A sweep of {key} needs a list of values, and seeds have --seeds.")
    expanded = {}
    for (name, settings), values in product(given.items(), product(*sweeps.values())):
        point = dict(zip(sweeps, values, strict=True))
        title = " ".join([name, *(f"{key}={value}" for key, value in point.items())])
        expanded[title] = {"method": "csa"} | settings | point
    return expanded


def named(name: str) -> Settings:
    """Return the settings of a variant in `NAMED`, or of a method with its defaults."""
    methods = {method: {"method": method} for method in catalog().specs("trainer")}
    if name not in (known := methods | NAMED):
        raise unknown_name_error("variant", name, known)
    return dict(known[name])


def is_control(settings: Settings) -> bool:
    """Tell whether a variant takes its steps from another run of the study."""
    return settings.get("csa.control") == "steps" and "csa.steps_of" not in settings


def matched_variant(control: str, variants: Mapping[str, Settings]) -> str:
    """Return the variant whose steps a control matches: the first CSA variant at its sweep
    point."""
    for title, settings in variants.items():
        is_csa = settings["method"] == "csa" and not settings.get("csa.control")
        if is_csa and point_of(title) == point_of(control):
            return title
    raise GecpError(f"{control} takes the steps of a CSA variant. Add one, such as --variant self.")


def point_of(title: str) -> list[str]:
    """Return the `KEY=VALUE` parts of a title, which give its point in the sweep."""
    return [part for part in title.split(" ") if "=" in part]
