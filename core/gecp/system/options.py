"""Groups of settings: their base class, their validation, and `--set KEY=VALUE`."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from gecp.system.errors import GecpError, unknown_name_error


class Options(BaseModel):
    """The base class of a component's settings: a frozen pydantic model that rejects unknown keys.

    Give each field a default and an attribute docstring, which becomes its description.

    Example:
        >>> class RuleOptions(Options):
        ...     min_count: int = 2
        >>> RuleOptions(min_count="3").min_count
        3
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )
    earlier: ClassVar[Mapping[str, Any]] = {}
    """For each setting that was added later, the value that keeps a run from before it unchanged
    when that run is resumed."""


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
    """Flatten nested settings to the dotted keys that `--set` takes.

    Args:
        values: The nested settings.

    Returns:
        The values by dotted key.

    Example:
        >>> flatten_settings({"seed": 1, "csa": {"cycles": 3}})
        {'seed': 1, 'csa.cycles': 3}
    """
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": leaf for inner, leaf in flatten_settings(value).items()}
        else:
            flat[key] = value
    return flat


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Parse the values of `--set`. A value is read as TOML if possible, and otherwise as a string.

    Args:
        assignments: Strings of the form `KEY=VALUE`.

    Returns:
        The values by key.

    Raises:
        GecpError: An assignment has no `=`, or a key has two different values.

    Example:
        >>> parse_overrides(["csa.cycles=3", "name=first"])
        {'csa.cycles': 3, 'name': 'first'}
    """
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
    """Collect the pairs of a repeated flag, so that no value silently replaces another.

    Args:
        flag: The flag's name, for the error message.
        pairs: The keys and values in the order given.

    Returns:
        The values by key.

    Raises:
        GecpError: A key has two different values.

    Example:
        >>> unique_pairs("--set", [("seed", 1), ("lang", "en"), ("seed", 1)])
        {'seed': 1, 'lang': 'en'}
    """
    values: dict[str, Value] = {}
    for key, value in pairs:
        if values.setdefault(key, value) is not value and values[key] != value:
            raise GecpError(f"{flag} gives {key} twice, with different values. Keep one.")
    return values


def validate_options(kind: type[AnyOptions], values: object, section: str = "") -> AnyOptions:
    """Build the options from `values`, or raise a `GecpError` that names the first bad setting."""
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
