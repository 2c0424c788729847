"""The filters that every question takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from sqlalchemy import ColumnElement, Connection, exists, func, or_, select

from gecp import Corpus, GecpError, read_corpus
from gecp.plugin.runs import data_paths, is_dataset
from gecp_registry.tables import benchmarks, checkpoints, corpora, runs, trained_on

Data = str | Path | Corpus
Conditions = list[ColumnElement[bool]]


class Filters(TypedDict, total=False):
    """As keyword arguments."""

    lang: str | None
    model: str | None
    method: str | None
    trained_on: Data | None
    licence: str | Sequence[str] | None
    data: Data | None
    metric: str | None
    benchmark: int | None


@dataclass(frozen=True)
class Selection:
    lang: str | None = None
    model: str | None = None
    method: str | None = None
    trained_on: Data | None = None
    licence: str | Sequence[str] | None = None
    """All that a checkpoint has learned from must have one of these."""
    data: Data | None = None
    """With `metric` and `benchmark`, what it was scored on."""
    metric: str | None = None
    benchmark: int | None = None

    def of_training(self, connection: Connection) -> Conditions:
        """On `checkpoints`, beyond language and model."""
        found: Conditions = []
        learned = exists().where(
            trained_on.c.checkpoint == checkpoints.c.id,
            trained_on.c.corpus == corpora.c.fingerprint,
        )
        learned = learned.correlate(checkpoints)
        if self.method:
            found.append(checkpoints.c.run.in_(select(runs.c.id).filter_by(method=self.method)))
        if self.trained_on:
            named = corpora.c.fingerprint.in_(fingerprints(connection, self.trained_on))
            found.append(learned.where(named))
        if self.licence:
            given = [self.licence] if isinstance(self.licence, str) else self.licence
            other = func.lower(corpora.c.licence).not_in([name.lower() for name in given])
            found += [learned, ~learned.where(other)]
        return found

    def of_checkpoints(self, connection: Connection) -> Conditions:
        own = equal({checkpoints.c.lang: self.lang, checkpoints.c.model: self.model})
        return own + self.of_training(connection)

    def of_benchmarks(self, connection: Connection) -> Conditions:
        found = equal({benchmarks.c.metric: self.metric, benchmarks.c.id: self.benchmark})
        if self.data:
            found.append(benchmarks.c.corpus.in_(fingerprints(connection, self.data)))
        return found


def equal(values: Mapping[Any, object]) -> Conditions:
    """For the values that are given."""
    return [column == value for column, value in values.items() if value not in (None, "")]


def fingerprints(connection: Connection, data: Data) -> list[str]:
    """Of a corpus that is at hand, or else of those that the registry knows by that name."""
    if isinstance(data, Corpus):
        return [data.stats.fingerprint]
    if Path(data).exists() or all(path.exists() for path in data_paths(str(data))):
        return [read_corpus(data).stats.fingerprint]
    named = or_(corpora.c.name == str(data), corpora.c.fingerprint == str(data))
    if known := list(connection.scalars(select(corpora.c.fingerprint).where(named))):
        return known
    if is_dataset(data):
        return [read_corpus(data).stats.fingerprint]
    raise GecpError(
        f"{str(data)!r} is no file, and no corpus in the registry has that name or fingerprint. "
        "`gecp registry corpora` lists them."
    )
