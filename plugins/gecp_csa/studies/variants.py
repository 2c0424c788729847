"""What a study compares: named variants, and sweeps of a setting."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from gecp import GecpError
from gecp.plugin import catalog, unknown_name_error

Settings = dict[str, Any]

BASE = "base"
NAMED: dict[str, Settings] = {
    "self": {"csa.variant": "self"},
    "hard": {"csa.variant": "hard"},
    "distill": {"csa.variant": "distill"},
    "dir": {"csa.variant": "hard", "csa.direct": True},
    "unlearned": {"csa.subset": "unlearned"},
    "unlearned-reversed": {"csa.subset": "unlearned", "csa.reverse_pairs": True},
    "uncertain": {"csa.subset": "uncertain"},
    "control": {"csa.control": "steps"},
    "retrain": {"csa.control": "epochs"},
    "replay": {"csa.replay": 1},
    "noised": {"csa.variant": "hard", "csa.noise": 0.1},
}
DEFAULT = "self", "hard", "control"


def expand(
    variants: Sequence[str] | Mapping[str, Settings], sweeps: Mapping[str, Sequence[Any]]
) -> dict[str, Settings]:
    """Each variant with each combination of swept values, and the method of each."""
    names = variants or (("self",) if sweeps else DEFAULT)
    given = names if isinstance(names, Mapping) else {name: named(name) for name in names}
    if BASE in given:
        raise GecpError(f"Every study has its {BASE}. Give the variant another name.")
    for key, values in sweeps.items():
        if key == "seed" or isinstance(values, str) or not values:
            raise GecpError(f"A sweep of {key} needs a list of values, and seeds have --seeds.")
    found = {}
    for (name, own), values in product(given.items(), product(*sweeps.values())):
        point = dict(zip(sweeps, values, strict=True))
        title = " ".join([name, *(f"{key}={value}" for key, value in point.items())])
        found[title] = {"method": "csa"} | own | point
    return found


def named(name: str) -> Settings:
    """One of `NAMED`, or a method with its defaults."""
    methods = {method: {"method": method} for method in catalog().specs("trainer")}
    if name not in (known := methods | NAMED):
        raise unknown_name_error("variant", name, known)
    return dict(known[name])


def is_control(settings: Settings) -> bool:
    """Whether it takes its steps from another run of the study."""
    return settings.get("csa.control") == "steps" and "csa.steps_of" not in settings


def pacemaker(control: str, variants: Mapping[str, Settings]) -> str:
    """The first CSA variant at the same point of the sweep."""
    for title, own in variants.items():
        is_csa = own["method"] == "csa" and not own.get("csa.control")
        if is_csa and point_of(title) == point_of(control):
            return title
    raise GecpError(f"{control} takes the steps of a CSA variant. Add one, such as --variant self.")


def point_of(title: str) -> list[str]:
    return [part for part in title.split(" ") if "=" in part]
