"""What each kind of component must offer. Unless said otherwise, its class takes no arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from gecp.corpus import Corpus, Example
from gecp.edits import Sentence, Token, TokenEdit
from gecp.ranks import Ranks

if TYPE_CHECKING:
    from gecp.runs.context import Context, Outcome
    from gecp.scores import Score
    from gecp.settings import Options
    from gecp.toolkit import Toolkit

Statistics = TypeVar("Statistics")


class Tokenizer(Protocol):
    def tokenize(self, text: str) -> list[Token]:
        """Tokens in order, which together hold everything but white space."""


class Aligner(Protocol):
    """May also have a `signature` for scores, and `align_all(pairs)` to work in batches."""

    def align(self, source: Sequence[str], target: Sequence[str]) -> list[TokenEdit]:
        """Typed edits, in order and without overlap, that turn `source` into `target`."""


@dataclass(frozen=True)
class Target:
    """A sentence to attack."""

    words: tuple[str, ...]
    positions: Sequence[int]
    """Where to attack, the most vulnerable first. None lies in a gold edit."""
    count: int | None
    """How many perturbations are wanted, if the number is fixed."""
    rng: Random
    allows: Callable[[TokenEdit], bool]
    """Whether an edit keeps clear of the gold edits and of protected text."""
    split: Callable[[str], list[str]]
    """Splits new text as `words` is split."""


class Attacker(Protocol):
    options: type[Any]
    """An `Options` class: the settings under the attacker's name."""
    guided: bool
    """Whether it needs a victim's weak spots. If not, `positions` has all, in random order."""

    def __init__(self, options: Any, toolkit: Toolkit) -> None: ...

    def attack(self, targets: Sequence[Target]) -> list[list[TokenEdit]]:
        """For each target, edits that it allows, in order and without overlap."""


class Critic(Protocol):
    def __init__(self, model: str, toolkit: Toolkit) -> None: ...

    def passes(self, sentences: Sequence[tuple[str, ...]]) -> list[bool]:
        """For the words of each sentence, whether they are grammatical."""


class Predictor(Protocol):
    """It may have `decoding`, `faults`, `alternatives`, `probabilities`, `detect`, `misses` and
    `forget`."""

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        """For each sentence, in order, the edits whose confidence reaches the threshold."""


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


class Trainer(Protocol):
    options: type[Options]
    """The settings under the trainer's name in a recipe."""

    def run(self, context: Context) -> Outcome:
        """Train through the context. A resumed run calls this again; finished stages replay."""


class Metric(Protocol[Statistics]):
    """One that counts edits also has `explain(statistics)`: each sentence's `Verdict`s."""

    def __init__(self, gold: Sequence[Example], toolkit: Toolkit) -> None: ...

    def measure(self, hypotheses: Sequence[str]) -> list[Statistics]:
        """Statistics for each sentence."""

    def aggregate(self, statistics: Sequence[Statistics]) -> Score:
        """The score of those sentences, taken in order."""
