"""The filters that all queries take, and the SQL conditions that they stand for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from sqlalchemy import ColumnElement, Connection, Select, Table, exists, func, or_, select

from gecp import Corpus, GecpError, read_corpus
from gecp.plugin.runs import data_paths, is_dataset
from gecp_registry.tables import benchmarks, checkpoints, corpora, runs, tags, trained_on

Data = str | Path | Corpus
Conditions = list[ColumnElement[bool]]


class Filters(TypedDict, total=False):
    """The keyword arguments that make a `Selection`. `Registry` describes them."""

    lang: str | None
    model: str | None
    method: str | None
    trained_on: Data | None
    licence: str | Sequence[str] | None
    data: Data | None
    metric: str | None
    benchmark: int | None
    tag: str | None


@dataclass(frozen=True)
class Selection:
    lang: str | None = None
    model: str | None = None
    method: str | None = None
    trained_on: Data | None = None
    licence: str | Sequence[str] | None = None
    """All of a checkpoint's training data must have one of these licences."""
    data: Data | None = None
    """`data`, `metric` and `benchmark` select what a checkpoint was scored on."""
    metric: str | None = None
    benchmark: int | None = None
    tag: str | None = None
    """A checkpoint has the tags of its run too."""

    def of_training(self, connection: Connection) -> Conditions:
        """Return the conditions on a checkpoint's method, tags and training data."""
        conditions: Conditions = []
        link = trained_on.c
        joins = link.checkpoint == checkpoints.c.id, link.corpus == corpora.c.fingerprint
        has_corpus = exists().where(*joins).correlate(checkpoints)
        if self.method:
            of_method = select(runs.c.id).filter_by(method=self.method)
            conditions.append(checkpoints.c.run.in_(of_method))
        if self.tag:
            tagged = self.tagged()
            conditions.append(or_(checkpoints.c.id.in_(tagged), checkpoints.c.run.in_(tagged)))
        if self.trained_on:
            named = corpora.c.fingerprint.in_(fingerprints(connection, self.trained_on))
            conditions.append(has_corpus.where(named))
        if self.licence:
            given = [self.licence] if isinstance(self.licence, str) else self.licence
            other = func.lower(corpora.c.licence).not_in([name.lower() for name in given])
            conditions += [has_corpus, ~has_corpus.where(other)]
        return conditions

    def tagged(self) -> Select[Any]:
        return select(tags.c.subject).filter_by(tag=self.tag)

    def of_checkpoints(self, connection: Connection) -> Conditions:
        return equal(checkpoints, lang=self.lang, model=self.model) + self.of_training(connection)

    def of_benchmarks(self, connection: Connection) -> Conditions:
        conditions = equal(benchmarks, metric=self.metric, id=self.benchmark)
        if self.data:
            conditions.append(benchmarks.c.corpus.in_(fingerprints(connection, self.data)))
        return conditions


def equal(table: Table, **values: object) -> Conditions:
    """Return `column == value` for each value that is neither None nor empty."""
    return [table.c[name] == value for name, value in values.items() if value not in (None, "")]


def fingerprints(connection: Connection, data: Data) -> list[str]:
    """Return the fingerprint of readable data, or else of each registered corpus of that name."""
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
