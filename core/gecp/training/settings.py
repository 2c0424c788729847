"""A run's settings, from a recipe, then arguments, then `--set`. Unknown keys are refused."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from gecp.corpora.datasets import is_dataset
from gecp.corpora.reading import Reading, data_paths
from gecp.correction.nbest import MAX_BEAM
from gecp.extensions.catalog import catalog
from gecp.system.errors import GecpError
from gecp.system.options import (
    Options,
    nest_settings,
)
from gecp.system.textfile import TextFile

_UNITS = {"h": 3600, "m": 60, "s": 1}
_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(h|m|s)(?:r|in|ec)?\s*")


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if not text or _DURATION.sub("", text):
        raise ValueError("give a time such as 90s, 15m or 1h30m")
    return sum(float(number) * _UNITS[unit] for number, unit in _DURATION.findall(text))


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def _unless_tuned(value: object) -> object:
    return None if value == "tuned" else value


_Share = Annotated[float, Field(ge=0, le=1)]
NoiseKind = Literal["language", "fitted", "direct", "corruption", "backtranslation"]


class NoiseOptions(Options):
    kinds: Annotated[tuple[NoiseKind, ...], BeforeValidator(_listed), Field(min_length=1)] = (
        "language",
    )
    """Each makes its own pairs from the text."""
    pairs: int = Field(default=20_000, ge=1)
    """Clean text is noised afresh until it gives at least this many pairs."""
    sentences: int | None = Field(default=None, ge=1)
    """Of a longer text, a random sample of this size is noised."""
    familiar: bool = False
    """Whether that sample, instead, prefers sentences whose words the real pairs have."""
    in_pairs: bool = False
    """Whether the sources of the real training pairs get further mistakes."""
    rate: float | None = Field(default=None, gt=0, le=1)
    """Mistakes per token. By default, the language's own rate."""
    model: str = "seq2seq"
    """The architecture that back-translates."""
    beam: int = Field(default=5, ge=1, le=MAX_BEAM)
    beta: float = Field(default=6, ge=0)
    """With `beam`, its noisy beam."""


class Shares(Options):
    """Under a budget, the stages that a run has divide their time in these proportions."""

    pretrain: float = Field(default=2, gt=0)
    train: float = Field(default=7, gt=0)
    tune: float = Field(default=1, gt=0)


class Settings(Options):
    name: str | None = Field(None, min_length=1, max_length=200)
    """With a name, the same command again resumes the run."""
    lang: str | None = None
    method: str = "supervised"
    model: str | None = None
    backbone: str | None = None
    start: str | None = Field(None, alias="from")
    train: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    tune: str | None = None
    dev: str | None = None
    text: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    budget: Annotated[float | None, BeforeValidator(_seconds), Field(gt=0)] = None
    steps: int | None = Field(None, ge=1)
    seed: int = 0
    reverse: bool = False
    """Whether to learn to make the mistakes, for the back-translation attack."""
    normalize: bool = True
    """Whether the model learns from normalised text, which is what it reads when it corrects."""
    tokenizer: str | None = None
    aligner: str | None = None
    metric: str = "m2"
    """What selects thresholds and checkpoints on dev."""
    threshold: Annotated[_Share | None, BeforeValidator(_unless_tuned)] = None
    """For every checkpoint of the run, in place of one tuned on dev."""
    caution: float | None = Field(default=None, ge=1)
    """A sentence is changed only if one of its edits has so many times the threshold's odds."""
    layout: str | None = None
    tokenized: bool | None = None
    encoding: str | None = None
    source_column: str | int | None = None
    reference_columns: Annotated[tuple[str | int, ...] | None, BeforeValidator(_listed)] = None
    header: bool | None = None
    licence: str | None = None
    """Of the training files. A named data set has its own."""
    noise: NoiseOptions = NoiseOptions()
    shares: Shares = Shares()
    stages: dict[Literal["pretrain", "train", "tune"], dict[str, Any]] = Field(default={})
    """Settings of the model that differ in one stage."""
    plan: dict[str, Annotated[int, Field(ge=0)]] = Field(default={})
    """What an earlier run decided by the clock. With it, that run repeats exactly."""

    @property
    def reading(self) -> dict[str, Any]:
        """How its pairs are read, as the keywords of `read_corpus`."""
        return self.model_dump(include=set(Reading.__annotations__))


def merge_settings(
    recipe: str | Path | None, arguments: Mapping[str, Any], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """Merge the three sources. The keys of `overrides` may be dotted, as in `csa.cycles`."""
    lang = overrides.get("lang") or arguments.get("lang")
    merged = _read_recipe(_recipe_path(str(recipe), lang)) if recipe else {}
    merged |= {key: value for key, value in arguments.items() if value not in (None, [])}
    return nest_settings(overrides, merged)


def _recipe_path(recipe: str, lang: str | None) -> Path:
    """A language's own version of a named recipe, such as `en-cpu-hour`, comes first."""
    if recipe.endswith(".toml") or Path(recipe).is_file():
        return Path(recipe)
    own = f"{lang}-{recipe}"
    return Path(catalog().load("recipe", own if own in catalog().specs("recipe") else recipe))


def _read_recipe(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads("\n".join(line for _, line in TextFile.open(path).lines()))
    except tomllib.TOMLDecodeError as error:
        raise GecpError(f"{path} is not valid TOML: {error}. Mend that line.") from None
    except RecursionError:
        raise GecpError(f"{path} is nested too deeply to be a recipe. Check the file.") from None
    # A recipe names its data from its own folder, so that it works from any other.
    for key in {"train", "text", "tune", "dev"} & values.keys():
        if isinstance(values[key], str):
            values[key] = absolute_data_paths(values[key], path.parent)
        elif isinstance(values[key], list):
            values[key] = [absolute_data_paths(str(data), path.parent) for data in values[key]]
    return values


def absolute_data_paths(data: str, folder: Path) -> str:
    """A DATA argument with absolute paths."""
    if is_dataset(data) and not (folder / data).is_file():
        return data
    paths = [Path(data)] if (folder / data).exists() else data_paths(data)
    return ",".join(str((folder / path).absolute()) for path in paths)
