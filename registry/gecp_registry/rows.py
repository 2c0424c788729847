"""What the questions give. The fields are the keys of `--json` and the columns of `--csv`."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class RunRow:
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
    """On the run's own dev set."""


@dataclass(frozen=True)
class CheckpointRow:
    checkpoint: str
    path: Path
    lang: str
    model: str
    run: str | None
    parent: str | None
    aliases: tuple[str, ...]
    removed: bool


@dataclass(frozen=True)
class CorpusRow:
    name: str
    fingerprint: str
    sentences: int
    licence: str


@dataclass(frozen=True)
class BenchmarkRow:
    benchmark: int
    lang: str
    data: str
    metric: str
    signature: str
    dev: bool
    """Whether a run has selected on it."""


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
    """The sample standard deviation."""
    seeds: tuple[int, ...]
    values: tuple[float, ...]
    runs: tuple[str, ...]
    model: str
    method: str
    settings: dict[str, Any]
    """Those in which the groups differ."""
    benchmark: int
    data: str
    metric: str


@dataclass(frozen=True)
class Relative:
    generation: int
    """Below 0 for an ancestor, and above for a descendant."""
    checkpoint: str
    parent: str | None
    run: str | None
    method: str | None
    status: str
    """kept, removed, or unknown for one from another registry."""


@dataclass(frozen=True)
class Difference:
    setting: str
    first: Any
    second: Any


@dataclass(frozen=True)
class Alias:
    alias: str
    lang: str
    checkpoint: str
    moved: str


@dataclass(frozen=True)
class Garbage:
    name: str
    path: Path
    bytes: int
    reason: str
