"""The rows that queries return. Their fields are the keys of `--json` and the columns of
`--csv`."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class RunRow:
    """A training run."""

    run: str
    name: str | None
    status: str
    lang: str
    model: str
    method: str
    created: str
    seconds: int
    checkpoint: str | None
    value: float | None
    """This is the score of the run's result on the run's own dev set."""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class CheckpointRow:
    """A registered checkpoint."""

    checkpoint: str
    path: Path
    lang: str
    model: str
    run: str | None
    parent: str | None
    aliases: tuple[str, ...]
    removed: bool
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class CorpusRow:
    """A corpus that was trained or scored on."""

    name: str
    fingerprint: str
    sentences: int
    licence: str


@dataclass(frozen=True)
class BenchmarkRow:
    """A corpus together with the signature of a metric."""

    benchmark: int
    lang: str
    data: str
    metric: str
    signature: str
    dev: bool
    """This is true if a run has used the benchmark as its dev set."""


@dataclass(frozen=True)
class Entry:
    """A checkpoint's best score on a benchmark."""

    rank: int
    checkpoint: str
    value: float
    precision: float | None
    recall: float | None
    model: str
    method: str | None
    run: str | None
    role: str
    decoding: dict[str, Any]
    removed: bool
    benchmark: int
    data: str
    metric: str


@dataclass(frozen=True)
class SeedGroup:
    """Finished runs that differ only in their seeds."""

    rank: int
    mean: float
    spread: float | None
    """This is the sample standard deviation."""
    seeds: tuple[int, ...]
    values: tuple[float, ...]
    runs: tuple[str, ...]
    model: str
    method: str
    settings: dict[str, Any]
    """These are the settings in which this group differs from other groups."""
    benchmark: int
    data: str
    metric: str


@dataclass(frozen=True)
class Relative:
    """A checkpoint in another checkpoint's lineage."""

    generation: int
    """This is negative for an ancestor, and positive for a descendant."""
    checkpoint: str
    parent: str | None
    run: str | None
    method: str | None
    status: str
    """This is `kept`, `removed`, or `unknown` for a checkpoint from another registry."""
    other_parents: tuple[str, ...] = ()
    """These are the further parents of a checkpoint that was made from several."""


@dataclass(frozen=True)
class Difference:
    """A setting, with its values in two runs."""

    setting: str
    first: Any
    second: Any


@dataclass(frozen=True)
class Alias:
    """A name for a checkpoint in one language, and the time when it was last moved."""

    alias: str
    lang: str
    checkpoint: str
    moved: str


@dataclass(frozen=True)
class Garbage:
    """A folder that was removed, or would be."""

    name: str
    path: Path
    bytes: int
    reason: str
