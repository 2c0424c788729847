"""What each kind of component must offer. Unless said otherwise, its class takes no arguments."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from gecp.corpora.corpus import Corpus
from gecp.correction.protocols import Predictor
from gecp.system.options import Options
from gecp.system.ranks import Ranks
from gecp.text.toolkit import Toolkit


@dataclass(frozen=True)
class FitJob:
    """One stage of training."""

    name: str
    start: Path | None
    """The checkpoint to go on from. Without one, the model starts from its backbone."""
    backbone: str | None
    """The backbone that the user named, if any."""
    train: Corpus
    dev: Corpus | None
    """What the core corrects after this stage, about three times over. Leave time for that."""
    options: Any
    """An instance of the model's `options` class."""
    toolkit: Toolkit
    out: Path
    """An empty folder for the model's files."""
    scratch: Path
    """A folder that outlives an interruption of this stage, for snapshots."""
    seed: int
    post_training: bool
    """Whether the start is already trained, and this stage only refines it."""
    deadline: float | None
    """The `time.monotonic()` by which to be done, under a budget."""
    steps: int | None
    """A fixed number of steps. It overrides the deadline."""
    horizon: int | None
    """With `steps`, the length that the learning-rate schedule is laid out for."""
    ranks: Ranks = field(default_factory=Ranks)
    """For a `data_parallel` model, the processes that train together. Only the leader writes."""
    continued: bool = False
    """Whether another stage of ordinary training follows, so that these weights need no polish."""


@dataclass(frozen=True)
class Fitted:
    """The `steps` and `horizon` that repeat a stage exactly."""

    steps: int
    horizon: int
    losses: tuple[float, ...] = ()
    """The mean loss in equal parts of the stage, for reports."""


class Model(Protocol):
    """May also have `export(path, toolkit, out)`, which writes files that load without torch, and
    `data_parallel = True`, with which every rank calls `fit` and not only the leader."""

    options: type[Options]
    """The settings under the model's name in a recipe."""

    def fit(self, job: FitJob) -> Fitted:
        """Train, and write the model's files into `job.out`."""

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> Predictor:
        """Read those files. The core verifies their checksums before it uses the result."""


@dataclass(frozen=True)
class ImportJob:
    source: str
    """What the user named: mostly a path."""
    options: Any
    """An instance of the importer's `options` class."""
    toolkit: Toolkit
    out: Path
    """An empty folder for the model's files."""


@dataclass(frozen=True)
class Imported:
    model: str
    """The model plugin that loads the files."""
    threshold: float = 0.0


class Importer(Protocol):
    options: type[Options]

    def convert(self, job: ImportJob) -> Imported: ...
