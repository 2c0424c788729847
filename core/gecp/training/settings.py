"""A run's settings, from a recipe, then the arguments, then `--set`. Unknown keys are refused."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from gecp.corpora.datasets import is_dataset
from gecp.corpora.reading import Reading, data_paths
from gecp.correction.nbest import MAX_BEAM
from gecp.extensions.catalog import catalog
from gecp.system.errors import GecpError
from gecp.system.options import Options, nest_settings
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


def _fraction(value: object) -> object:
    if isinstance(value, int | float | str) and not str(value).endswith("%") and float(value) > 1:
        raise ValueError("give a share such as 0.02 or 2%")
    return float(value[:-1]) / 100 if isinstance(value, str) and value.endswith("%") else value


_OneOrMore = BeforeValidator(_listed)
_Share = Annotated[float, Field(ge=0, le=1)]
NoiseKind = Literal["language", "fitted", "direct", "corruption", "backtranslation"]


class NoiseOptions(Options):
    """The settings under `noise`, which decide how synthetic pairs are made from clean text."""

    earlier = MappingProxyType({"grammar": 0})

    kinds: Annotated[tuple[NoiseKind, ...], _OneOrMore] = Field(default=("language",), min_length=1)
    """These kinds of noise are used, and each makes its own pairs from the text."""
    pairs: int = Field(default=20_000, ge=1)
    """The clean text is noised again and again until it gives at least this many pairs."""
    sentences: int | None = Field(default=None, ge=1)
    """If the text has more sentences than this, only a sample of this size is noised. It also
    limits the pairs of a starter corpus."""
    familiar: bool = False
    """If true, the sample prefers sentences whose words occur in the real pairs. Otherwise it is
    random."""
    in_pairs: bool = False
    """If true, noise is also added to the sources of the real training pairs."""
    rate: float | None = Field(default=None, gt=0, le=1)
    """The noise makes this many errors per token. The default is the language's own rate."""
    grammar: float = Field(default=1, ge=0)
    """This factor weights the Chinese rules for whole words and phrases against those for single
    characters. With 0, the noise is mostly misspellings."""
    ambiguous: bool = True
    """If false, the noise leaves out the rules whose result is often correct text too, such as a
    near-synonym or an extra particle. The noise in a starter's pairs never has them."""
    model: str = "seq2seq"
    """Back-translation trains a reverse model of this architecture."""
    beam: int = Field(default=5, ge=1, le=MAX_BEAM)
    """Back-translation decodes with a beam of this size."""
    beta: float = Field(default=6, ge=0)
    """Back-translation's noisy beam search penalizes each hypothesis at random by up to this
    much."""


class Shares(Options):
    """Under a budget, the stages that a run has divide their time in these proportions."""

    pretrain: float = Field(default=2, gt=0)
    """Pre-training on synthetic pairs gets this many parts of the time."""
    train: float = Field(default=7, gt=0)
    """Training on the real pairs gets this many parts of the time."""
    tune: float = Field(default=1, gt=0)
    """Fine-tuning on the tuning set gets this many parts of the time."""


class Settings(Options):
    """The settings of a run itself. Each model and trainer has a section of its own beside them."""

    earlier = MappingProxyType({"normalize": False, "starter": False})

    name: str | None = Field(None, min_length=1, max_length=200)
    """The run gets this name, and the same command again then resumes the run."""
    lang: str | None = None
    """The run trains a corrector for the language with this code, such as `en`."""
    method: str = "supervised"
    """The trainer of this name runs the stages, such as `supervised` or `csa`."""
    model: str | None = None
    """The run trains this architecture. The default is `tagger`."""
    backbone: str | None = None
    """The model starts from the pretrained model with this hub name or folder."""
    start: str | None = Field(None, alias="from")
    """The run continues from this checkpoint, and keeps its language, architecture and
    tokenizer."""
    train: Annotated[tuple[str, ...], _OneOrMore] = ()
    """The model trains on these files or data sets of pairs."""
    tune: str | None = None
    """The last stage fine-tunes on this small set of high-quality pairs."""
    dev: str | None = None
    """Thresholds and checkpoints are selected on these pairs. By default, some training pairs are
    held out."""
    text: Annotated[tuple[str, ...], _OneOrMore] = ()
    """Synthetic pairs are made from these files of clean text."""
    teacher: str | None = None
    """The model learns from this checkpoint's corrections of the `unlabelled` text."""
    unlabelled: Annotated[tuple[str, ...], _OneOrMore] = ()
    """The teacher, or the method `bifi`, corrects these files of one sentence on each line."""
    starter: bool | None = None
    """If true, the language's starter corpus is added to the training pairs. By default, it is used
    if there is no `train`, `text` or `teacher`."""
    clean: str | None = None
    """False alarms are counted on this file of correct sentences, which is never trained on. The
    default is the language's own, or else the references of the dev set."""
    max_false_alarms: Annotated[_Share | None, BeforeValidator(_fraction)] = None
    """A tuned threshold changes at most this share of the clean sentences, such as `0.02` or `2%`.
    The default is 5% with `clean`, the language's limit with its starter corpus, and else none."""
    budget: Annotated[float | None, BeforeValidator(_seconds), Field(gt=0)] = None
    """The whole run may take this much wall time, given in seconds or as in `1h30m`."""
    steps: int | None = Field(None, ge=1)
    """Every stage trains for exactly this many steps, whatever the budget is."""
    seed: int = 0
    """All random choices of the run derive from this seed."""
    reverse: bool = False
    """If true, the model learns to make the errors, as the back-translation attack needs."""
    normalize: bool = True
    """If true, the model learns from normalized text, which is what it reads when it corrects."""
    tokenizer: str | None = None
    """The run uses this tokenizer instead of the language's."""
    aligner: str | None = None
    """The run uses this aligner instead of the language's."""
    metric: str = "m2"
    """This metric selects thresholds and checkpoints on dev."""
    threshold: Annotated[_Share | None, BeforeValidator(_unless_tuned)] = None
    """Every checkpoint of the run gets this confidence threshold. By default, or with `tuned`, each
    threshold is tuned on dev."""
    caution: float | None = Field(default=None, ge=1)
    """A sentence is changed only if its best edit's odds are at least `caution` times the
    threshold's odds."""
    layout: str | None = None
    """The files of pairs have this layout, such as `m2` or `tsv`. By default, it is detected."""
    tokenized: bool | None = None
    """If true, spaces separate the tokens in the files of pairs. By default, this is detected."""
    encoding: str | None = None
    """The data files have this encoding, such as `big5`. By default, it is detected."""
    source_column: str | int | None = None
    """The sources are in the column with this name, or with this number counted from 1."""
    reference_columns: Annotated[tuple[str | int, ...] | None, _OneOrMore] = None
    """The references are in the columns with these names, or with these numbers counted from 1."""
    header: bool | None = None
    """If true, the first row of a table names its columns. By default, this is detected."""
    licence: str | None = None
    """The registry records this licence for the training files. A named data set has its own."""
    track: Annotated[tuple[Literal["tensorboard", "mlflow", "wandb"], ...] | None, _OneOrMore] = (
        None
    )
    """These trackers get the run's settings, losses and dev scores while it trains."""
    noise: NoiseOptions = NoiseOptions()
    """These settings decide how synthetic pairs are made."""
    shares: Shares = Shares()
    """These proportions divide a budget between the stages."""
    stages: dict[Literal["pretrain", "train", "tune"], dict[str, Any]] = Field(default={})
    """These settings of the model differ in one stage, as in `stages.tune.epochs`."""
    plan: dict[str, Annotated[int, Field(ge=0)]] = Field(default={})
    """The run repeats these choices, which an earlier run made by the clock. With them, that run
    repeats exactly."""

    @property
    def has_data(self) -> bool:
        """Whether the user has named anything to learn from."""
        return bool(self.train or self.text or self.teacher)

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords of `read_corpus` with which the run's pairs are read."""
        return self.model_dump(include=set(Reading.__annotations__))


def merge_settings(
    recipe: str | Path | None, arguments: Mapping[str, Any], overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """Merge the three sources of a run's settings, without validating them.

    Args:
        recipe: A recipe's name or TOML file, or None.
        arguments: Settings that override the recipe. A value of None or `[]` is ignored.
        overrides: Settings that override both. Their keys may be dotted, as in `csa.cycles`.

    Returns:
        The settings as a nested dictionary.

    Example:
        >>> merge_settings(None, {"lang": "en", "seed": None}, {"csa.cycles": 2})
        {'lang': 'en', 'csa': {'cycles': 2}}
    """
    lang = overrides.get("lang") or arguments.get("lang")
    merged = _read_recipe(_recipe_path(str(recipe), lang)) if recipe else {}
    merged |= {key: value for key, value in arguments.items() if value not in (None, [])}
    return nest_settings(overrides, merged)


def _recipe_path(recipe: str, lang: str | None) -> Path:
    """Find a recipe. A language's own version, such as `en-cpu-hour`, comes first."""
    if recipe.endswith(".toml") or Path(recipe).is_file():
        return Path(recipe)
    localized = f"{lang}-{recipe}"
    name = localized if localized in catalog().specs("recipe") else recipe
    return Path(catalog().load("recipe", name))


def _read_recipe(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads("\n".join(line for _, line in TextFile.open(path).lines()))
    except tomllib.TOMLDecodeError as error:
        raise GecpError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    except RecursionError:
        raise GecpError(f"{path} is nested too deeply to be a recipe. Check the file.") from None
    # A recipe names its data from its own folder, so that it works from any other.
    for key in {"train", "text", "unlabelled", "tune", "dev", "clean"} & values.keys():
        if isinstance(values[key], str):
            values[key] = absolute_data_paths(values[key], path.parent)
        elif isinstance(values[key], list):
            values[key] = [absolute_data_paths(str(data), path.parent) for data in values[key]]
    return values


def absolute_data_paths(data: str, folder: Path) -> str:
    """Make the paths in a DATA argument absolute. A data set's name is returned unchanged."""
    if is_dataset(data) and not (folder / data).is_file():
        return data
    paths = [Path(data)] if (folder / data).exists() else data_paths(data)
    return ",".join(str((folder / path).absolute()) for path in paths)
