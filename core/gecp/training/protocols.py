"""The protocols of models and importers. The core calls their classes without arguments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from gecp.corpora.corpus import Corpus
from gecp.correction.protocols import Predictor
from gecp.system.abilities import Ability
from gecp.system.options import Options
from gecp.system.ranks import Ranks
from gecp.text.toolkit import Toolkit


@dataclass(frozen=True)
class FitJob:
    """One stage of training, as `Model.fit` receives it."""

    name: str
    """The stage's name, such as `pretrain` or `train`."""
    start: Path | None
    """The checkpoint to continue from. Without one, the model starts from its backbone."""
    backbone: str | None
    """The backbone that the user named, if any."""
    train: Corpus
    """The pairs to train on."""
    dev: Corpus | None
    """The corpus that the core corrects about three times after this stage, if it scores the
    stage. Under a deadline, the model should leave time for that."""
    options: Any
    """An instance of the model's `options` class."""
    toolkit: Toolkit
    """The run's language, tokenizer and aligner."""
    out: Path
    """An empty folder for the model's files."""
    scratch: Path
    """A folder for snapshots, which survives an interruption of this stage."""
    seed: int
    """The seed for all random choices in this stage."""
    post_training: bool
    """Whether `start` is already trained, so that this stage only refines it."""
    deadline: float | None
    """The `time.monotonic()` by which the stage must end, if the run has a budget."""
    steps: int | None
    """A fixed number of training steps, which overrides the deadline."""
    horizon: int | None
    """The number of steps that the learning-rate schedule is laid out for, if `steps` is set."""
    ranks: Ranks = field(default_factory=Ranks)
    """The processes that train a `DataParallel` model together. Only the leader writes files."""
    continued: bool = False
    """Whether another stage of ordinary training follows, so that these weights are not final."""
    averaged: bool = False
    """Whether the model may end the stage by averaging its weights with those of `start`."""
    track: Callable[[int, Mapping[str, float]], None] = lambda step, values: None
    """Takes a step of this stage and values such as `{"train/loss": 0.5}`, for `--track`."""


@dataclass(frozen=True)
class Fitted:
    """The result of `Model.fit`. A job with the same `steps` and `horizon` repeats the stage."""

    steps: int
    """The number of steps that were taken."""
    horizon: int
    """The number of steps that the learning-rate schedule was laid out for."""
    losses: tuple[float, ...] = ()
    """The mean loss in each of several equal parts of the stage, which reports plot."""


class Model(Protocol):
    """An architecture: how to train it, and how to load the result.

    The optional abilities are `Exports` and `DataParallel`. `gecp plugins new` writes a complete
    model to start from.
    """

    options: type[Options]
    """The class of the settings under the model's name in a recipe."""

    def fit(self, job: FitJob) -> Fitted:
        """Train for one stage, and write the model's files into `job.out`.

        Args:
            job: The stage's data, settings and limits.

        Returns:
            The number of steps that were taken, and the losses.
        """

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Predictor:
        """Read the files that `fit` wrote. The core verifies them before it uses the result.

        Args:
            path: The checkpoint's folder.
            toolkit: The language, tokenizer and aligner to correct with.
            engine: The value of `--engine`. A model with only one way to run may ignore it.

        Returns:
            The predictor that corrects with this checkpoint.
        """


@runtime_checkable
class DataParallel(Protocol, metaclass=Ability):
    """A model that can train in several processes at once."""

    @property
    def data_parallel(self) -> bool:
        """Whether every rank calls `fit`. Otherwise only the leading rank does."""


@runtime_checkable
class ReadsUnlabelled(Protocol, metaclass=Ability):
    """A trainer that learns from `context.data.unlabelled` itself, and so needs no teacher."""

    @property
    def reads_unlabelled(self) -> object:
        """Any value. A run of this trainer then requires `--unlabelled`."""


@dataclass(frozen=True)
class ImportJob:
    """A model from another toolkit, as `Importer.convert` receives it."""

    source: str
    """The source that the user named, which is usually a path."""
    options: Any
    """An instance of the importer's `options` class."""
    toolkit: Toolkit
    """The language, tokenizer and aligner that the checkpoint will use."""
    out: Path
    """An empty folder for the model's files."""


@dataclass(frozen=True)
class Imported:
    """The result of `Importer.convert`."""

    model: str
    """The name of the model plugin that loads the files."""
    threshold: float = 0.0
    """The checkpoint's default confidence threshold."""


Writer = Callable[[Path, Toolkit], Imported]
"""Writes a model's files into an empty folder, and names the model that loads them."""


class Importer(Protocol):
    """A converter from another toolkit's files to a checkpoint, for `gecp import`."""

    options: type[Options]
    """The class of the importer's settings."""

    def convert(self, job: ImportJob) -> Imported:
        """Read `job.source`, and write a model's files into `job.out`.

        Args:
            job: The source, the settings and the output folder.

        Returns:
            The name of the model that loads the files, and its threshold.
        """
