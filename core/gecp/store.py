"""What the core needs from a registry. `gecp_registry` implements it in SQL."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from gecp.catalog import catalog
from gecp.checkpoint import Checkpoint
from gecp.corpus import Corpus
from gecp.errors import GecpError
from gecp.scores import Score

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
    """One of running, finished, failed and interrupted."""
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
    """The other benchmarks that fit the question. Their scores were not compared."""


class RunStore(Protocol):
    def create_run(self, run: str, settings: Json, fingerprints: Mapping[str, str]) -> None: ...

    def run(self, run: str) -> RunRecord: ...

    def claim(self, run: str, seconds: float) -> AbstractContextManager[None]:
        """Own a run that has spent `seconds`, and record how the block ends."""

    def finish_run(self, run: str, result: Json) -> None: ...

    def stages(self, run: str) -> dict[str, Json]:
        """The result of each finished stage."""

    def add_stage(self, run: str, name: str, result: Json) -> None: ...

    def add_cycle(self, run: str, cycle: Cycle) -> None:
        """Like the next two, this changes nothing when it is repeated."""

    def add_checkpoint(self, checkpoint: Checkpoint) -> None: ...

    def add_score(
        self, checkpoint: str, data: Corpus, role: str, score: Score, decoding: Json
    ) -> None:
        """`role` is dev for data that selected the checkpoint, reverse if that one makes
        mistakes, and otherwise test."""

    def locate(self, name: str) -> Path | None:
        """The folder of the checkpoint with this id."""

    def best(
        self,
        lang: str | None,
        *,
        model: str | None = None,
        fingerprint: str | None = None,
        metric: str | None = None,
    ) -> Best: ...


def open_store() -> RunStore:
    store: RunStore = catalog().load("store", "sql")()
    return store


def find_checkpoint(ref: str | Path, lang: str | None = None) -> Checkpoint:
    """Resolve `best`, a folder or an id. A folder needs no registry."""
    path: Path | None = Path(ref).expanduser()
    if ref == "best":
        path = open_store().best(lang).path
    elif not Path(ref).expanduser().exists():
        path = open_store().locate(str(ref))
    if path is None:
        raise GecpError(
            f"No checkpoint or folder is called {str(ref)!r}. "
            "`gecp registry checkpoints` lists the known ones."
        )
    checkpoint = Checkpoint.open(path)
    if lang and checkpoint.manifest.lang != lang:
        raise GecpError(
            f"Checkpoint {checkpoint.id} corrects {checkpoint.manifest.lang!r}, not {lang!r}. "
            "Change --lang or choose another checkpoint."
        )
    return checkpoint
