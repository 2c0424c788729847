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
"""A JSON object."""
CLEAN, ATTACKED = "clean", "attacked"
UNRANKED_ROLES = "reverse", CLEAN, ATTACKED
"""The roles of the scores that take part in no ranking of checkpoints."""


@dataclass(frozen=True)
class Cycle:
    """One row of a run's table of cycles. Cycle 0 is the model that the cycles start from.

    Example:
        ```python
        for cycle in run.cycles:
            print(cycle.cycle, cycle.phase, cycle.value)
        ```
    """

    cycle: int
    phase: str
    failures: int | None
    """The number of training pairs that the model got wrong, if they were counted."""
    trained_on: int | None
    """The number of pairs that the cycle trained on, if it trained."""
    value: float
    """The dev score of the cycle's checkpoint."""
    checkpoint: str
    """The id of the cycle's checkpoint."""


@dataclass(frozen=True)
class RunRecord:
    """A run as the registry stores it."""

    id: str
    status: str
    """The status is `running`, `finished`, `failed`, `interrupted` or `abandoned`."""
    settings: Json
    fingerprints: Mapping[str, str]
    """The fingerprint of each corpus that the settings name."""
    seconds: float
    """The wall time spent so far, over all attempts."""
    result: Json | None
    error: str | None = None
    """Why the run failed, if it did."""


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
    """The latest other benchmarks that match the query. Their scores were not compared."""


class RunStore(Protocol):
    """The storage of runs, checkpoints and scores. `run` and `checkpoint` arguments are ids."""

    def create_run(self, run: str, settings: Json, fingerprints: Mapping[str, str]) -> None:
        """Record a new run with its settings and the fingerprints of its corpora."""

    def find_run(self, run: str) -> RunRecord | None:
        """Return the run with this id or name, or None."""

    def run(self, run: str) -> RunRecord:
        """Return the run with this id or name, or raise `GecpError`."""

    def claim(self, run: str, seconds: float) -> AbstractContextManager[None]:
        """Lock a run that has spent `seconds` so far, and record how the block ends."""

    def finish_run(self, run: str, result: Json) -> None:
        """Record a run's result."""

    def stages(self, run: str) -> dict[str, Json]:
        """Return the result of each finished stage, by name."""

    def cycles(self, run: str) -> list[Cycle]:
        """Return a run's cycles in order."""

    def scores(self, checkpoint: str) -> list[Json]:
        """Return a checkpoint's scores, oldest first, each with its `data` and `role`."""

    def add_stage(self, run: str, name: str, result: Json) -> None:
        """Record the result of a finished stage."""

    def add_cycle(self, run: str, cycle: Cycle) -> None:
        """Record a cycle. Repeating the call changes nothing."""

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        """Record a checkpoint. Repeating the call changes nothing."""

    def add_score(
        self, checkpoint: str, data: Corpus, role: str, score: Score, decoding: Json
    ) -> None:
        """Record a score. A score that is measured again replaces the earlier one.

        Args:
            checkpoint: The id of the checkpoint.
            data: The corpus that it was scored on.
            role: `dev` if the data selected the checkpoint, `reverse` if the checkpoint generates
                errors, `clean` for false alarms, `attacked` for a run's attacked dev set, and
                otherwise `test`.
            score: The score.
            decoding: The decoding settings that produced the output.
        """

    def promote(self, lang: str, data: Corpus, score: Score) -> None:
        """Let the benchmark of this score decide the language's `best` from now on."""

    def current_best(self, lang: str) -> Best | None:
        """Return the language's `best`, or None."""

    def queries(self) -> Any:
        """Return the object that answers the queries of `gecp_registry.Registry`."""

    def locate(self, name: str, lang: str | None = None) -> Path | None:
        """Return the folder of the checkpoint with this id or alias, or None."""

    def best(
        self,
        lang: str | None,
        *,
        model: str | None = None,
        data: str | Path | Corpus | None = None,
        metric: str | None = None,
        usable: bool = False,
    ) -> Best:
        """Answer `gecp.best`. With `usable`, consider only checkpoints that can be loaded here."""


def open_store() -> RunStore:
    """Open the registry of the current home folder, or the database in `GECP_DATABASE_URL`.

    Returns:
        The store.

    Example:
        ```python
        print(open_store().best("en").checkpoint)
        ```
    """
    store: RunStore = catalog().load("store", "sql")()
    return store


def run_id_of_name(name: str) -> str:
    """Compute the id of a named run, so that the same name always finds the same run.

    Args:
        name: The run's name.

    Returns:
        Eight hexadecimal digits.

    Example:
        >>> run_id_of_name("baseline")
        '8ba8496a'
    """
    return sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
