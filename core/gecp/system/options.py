"""Groups of settings: their base class, their validation, and `--set KEY=VALUE`."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from gecp.system.errors import GecpError, unknown_name_error


class Options(BaseModel):
    """The base of every group of settings."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


AnyOptions = TypeVar("AnyOptions", bound=Options)


Value = TypeVar("Value")


def nest_settings(overrides: Mapping[str, Any], merged: dict[str, Any]) -> dict[str, Any]:
    """Write settings with dotted keys into the nested dictionary `merged`, and return it."""
    for dotted, value in overrides.items():
        *sections, key = dotted.split(".", 2 if dotted.startswith("stages.") else 1)
        group = merged
        for section in sections:
            group = group.setdefault(section, {})
            if not isinstance(group, dict):
                raise GecpError(
                    f"The setting {section!r} has no parts, so {dotted!r} cannot be set."
                )
        group[key] = value
    return merged


def flatten_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings with dotted keys, as `--set` takes them."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": own for inner, own in flatten_settings(value).items()}
        else:
            flat[key] = value
    return flat


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` pairs. A value is TOML if it can be, and otherwise a string."""
    overrides: list[tuple[str, Any]] = []
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise GecpError(f"--set takes KEY=VALUE, such as csa.cycles=3, not {assignment!r}.")
        try:
            overrides.append((key.strip(), tomllib.loads(f"value = {text}")["value"]))
        except (tomllib.TOMLDecodeError, RecursionError):
            overrides.append((key.strip(), text))
    return unique_pairs("--set", overrides)


def unique_pairs(flag: str, pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """The pairs of a repeated flag as a dictionary, in which no value silently replaces another."""
    found: dict[str, Value] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise GecpError(f"{flag} gives {key} twice, with different values. Keep one.")
    return found


def validate_options(kind: type[AnyOptions], values: object, section: str = "") -> AnyOptions:
    try:
        return kind.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
    path = [str(part) for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    prefix = f"{section}." if section else ""
    key = (prefix + ".".join(path)).rstrip(".")
    if error["type"] == "extra_forbidden":
        raise unknown_name_error("setting", key, (prefix + name for name in _keys(kind)))
    problem = error["msg"].removeprefix("Value error, ")
    if not path and isinstance(error["input"], dict):
        raise GecpError(f"The settings of {section} do not go together: {problem}.")
    raise GecpError(f"The setting {key} cannot be {error['input']!r}: {problem}.")


def _keys(kind: type[BaseModel]) -> Iterable[str]:
    for name, field in kind.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from (f"{name}.{key}" for key in _keys(type(field.default)))
        else:
            yield field.alias or name
