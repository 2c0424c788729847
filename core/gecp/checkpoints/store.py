"""What the core needs from a registry. `gecp_registry` implements it in SQL."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Protocol

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.corpora.corpus import Corpus
from gecp.corpora.scores import Score
from gecp.extensions.catalog import catalog

Json = dict[str, Any]


@dataclass(frozen=True)
class Cycle:
    """A line of a run's table. Cycle 0 is the model that the cycles start from."""

    cycle: int
    phase: str
    failures: int | None
    trained_on: int | None
    value: float
    checkpoint: str


@dataclass(frozen=True)
class RunRecord:
    id: str
    status: str
    """One of running, finished, failed, interrupted and abandoned."""
    settings: Json
    fingerprints: Mapping[str, str]
    """Of each corpus that the settings name."""
    seconds: float
    """The wall time spent so far, over all attempts."""
    result: Json | None


@dataclass(frozen=True)
class Best:
    """The leading checkpoint on one benchmark."""

    checkpoint: str
    path: Path
    run: str | None
    model: str
    value: float
    metric: str
    data: str
    others: tuple[str, ...]
    """The latest other benchmarks that fit the question. Their scores were not compared."""


class RunStore(Protocol):
    def create_run(self, run: str, settings: Json, fingerprints: Mapping[str, str]) -> None: ...

    def find_run(self, run: str) -> RunRecord | None:
        """By its id or name."""

    def run(self, run: str) -> RunRecord:
        """The same, or an error."""

    def claim(self, run: str, seconds: float) -> AbstractContextManager[None]:
        """Own a run that has spent `seconds`, and record how the block ends."""

    def finish_run(self, run: str, result: Json) -> None: ...

    def stages(self, run: str) -> dict[str, Json]:
        """The result of each finished stage."""

    def cycles(self, run: str) -> list[Cycle]: ...

    def scores(self, checkpoint: str) -> list[Json]:
        """Each with its `data` and `role`, oldest first."""

    def add_stage(self, run: str, name: str, result: Json) -> None: ...

    def add_cycle(self, run: str, cycle: Cycle) -> None:
        """Like the next two, this changes nothing when it is repeated."""

    def add_checkpoint(self, checkpoint: Checkpoint) -> None: ...

    def add_score(
        self, checkpoint: str, data: Corpus, role: str, score: Score, decoding: Json
    ) -> None:
        """`role` is dev for data that selected the checkpoint, reverse if that one makes
        mistakes, and otherwise test. A score that is measured again replaces the earlier one."""

    def promote(self, lang: str, data: Corpus, score: Score) -> None:
        """Let the benchmark of this score decide the language's `best` from now on."""

    def current_best(self, lang: str) -> Best | None:
        """The language's `best`, if it has one."""

    def queries(self) -> Any:
        """All that can be asked of it, as `gecp_registry.Registry` has it."""

    def locate(self, name: str, lang: str | None = None) -> Path | None:
        """The folder of the checkpoint with this id or alias."""

    def best(
        self,
        lang: str | None,
        *,
        model: str | None = None,
        data: str | Path | Corpus | None = None,
        metric: str | None = None,
        usable: bool = False,
    ) -> Best:
        """With `usable`, of the checkpoints that this machine can load."""


def open_store() -> RunStore:
    store: RunStore = catalog().load("store", "sql")()
    return store


def run_id_of_name(name: str) -> str:
    """The id of the run with this name."""
    return sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
