"""The questions of `gecp registry`, for Python."""

from pathlib import Path
from typing import Any, Unpack

from sqlalchemy import Connection, Row, select, update

from gecp import GecpError
from gecp.plugin.runs import Best, Json, locate_checkpoint
from gecp_registry import aliases, deleting, garbage, queries, ranking, rows, schema, seeds, tables
from gecp_registry.database import Database
from gecp_registry.selection import Data, Filters, Selection, fingerprints
from gecp_registry.store import SqlStore


class Registry:
    """The one that `GECP_DATABASE_URL` names, or else the home folder's."""

    def __init__(self) -> None:
        self._store = SqlStore()
        self._database = self._store.database

    def runs(self, *, status: str | None = None, **filters: Unpack[Filters]) -> list[rows.RunRow]:
        with self._database.reading() as connection:
            found = queries.list_runs(connection, Selection(**filters))
        return [run for run in found if status in (None, run.status)]

    def checkpoints(
        self, *, removed: bool = False, **filters: Unpack[Filters]
    ) -> list[rows.CheckpointRow]:
        """With `removed`, also those whose folders `gc` has taken."""
        with self._database.reading() as connection:
            return queries.list_checkpoints(connection, Selection(**filters), removed)

    def corpora(self) -> list[rows.CorpusRow]:
        with self._database.reading() as connection:
            return queries.list_corpora(connection)

    def languages(self) -> list[str]:
        """Those that have a scored checkpoint."""
        with self._database.reading() as connection:
            return ranking.scored_languages(connection)

    def benchmarks(self, **filters: Unpack[Filters]) -> list[rows.BenchmarkRow]:
        """In the order in which `best` prefers them."""
        with self._database.reading() as connection:
            return ranking.fitting(connection, Selection(**filters))

    def best(self, **filters: Unpack[Filters]) -> Best:
        with self._database.reading() as connection:
            return ranking.best(connection, Selection(**filters))

    def leaderboard(self, **filters: Unpack[Filters]) -> list[rows.Entry]:
        """On the benchmark that `best` takes."""
        wanted = Selection(**filters)
        with self._database.reading() as connection:
            return ranking.leaderboard(connection, wanted, ranking.choose(connection, wanted)[0])

    def over_seeds(self, **filters: Unpack[Filters]) -> list[rows.SeedGroup]:
        wanted = Selection(**filters)
        with self._database.reading() as connection:
            return seeds.over_seeds(connection, wanted, ranking.choose(connection, wanted)[0])

    def show(self, name: str | Path, lang: str | None = None) -> Json:
        """A run, or else a checkpoint."""
        with self._database.reading() as connection:
            if run := queries.find_run(connection, str(name)):
                return queries.describe_run(connection, run)
            return queries.describe_checkpoint(connection, self._id(connection, name, lang))

    def lineage(self, ref: str | Path, lang: str | None = None) -> list[rows.Relative]:
        with self._database.reading() as connection:
            return queries.lineage(connection, self._id(connection, ref, lang))

    def diff(self, first: str, second: str, lang: str | None = None) -> list[rows.Difference]:
        """Of two runs. A checkpoint stands for the run that made it."""
        with self._database.reading() as connection:
            return queries.differences(
                *(self._run(connection, own, lang) for own in (first, second))
            )

    def aliases(self, lang: str | None = None) -> list[rows.Alias]:
        with self._database.reading() as connection:
            return aliases.list_aliases(connection, lang)

    def set_alias(self, name: str, ref: str | Path, lang: str | None = None) -> rows.Alias | None:
        """Point the alias at a checkpoint, in that one's language. Return what it was before."""
        checkpoint = locate_checkpoint(ref, lang)
        self._store.add_checkpoint(checkpoint)
        with self._database.writing() as connection:
            return aliases.set_alias(connection, name, checkpoint)

    def remove_alias(self, name: str, lang: str | None = None) -> rows.Alias:
        with self._database.writing() as connection:
            return aliases.remove_alias(connection, name, lang)

    def set_licence(self, data: Data, licence: str) -> None:
        with self._database.writing() as connection:
            named = tables.corpora.c.fingerprint.in_(fingerprints(connection, data))
            changed = connection.execute(
                update(tables.corpora).where(named).values(licence=licence)
            )
            if changed.rowcount != 1:
                raise GecpError(
                    f"{changed.rowcount} corpora in the registry are {data}. "
                    "Give a fingerprint from `gecp registry corpora`."
                )

    def gc(
        self, *, dry_run: bool = False, beaten: bool = False, unfinished: bool = False
    ) -> list[rows.Garbage]:
        return garbage.collect(self._database, dry_run, beaten, unfinished)

    def delete(self, run: str) -> rows.Garbage:
        """Delete a run, given its id or name, with its folder, its checkpoints and their scores."""
        return deleting.delete_run(self._database, run)

    def copy_to(self, url: str) -> int:
        """Copy all into an empty database, and return the number of rows."""
        target = Database(url)
        if target.name == self._database.name:
            raise GecpError("That is the registry itself. Give the URL of an empty database.")
        with self._database.writing() as connection:
            return schema.copy(connection, target, schema.SCHEMA)

    def _id(self, connection: Connection, ref: str | Path, lang: str | None) -> str:
        """Of a registered checkpoint, whose folder need not be on this machine."""
        name = str(ref)
        if name == "best":
            return ranking.best(connection, Selection(lang)).checkpoint
        if (run := queries.find_run(connection, name)) and run.result:
            return str(run.result["checkpoint"])
        known = select(tables.checkpoints.c.id)
        if not connection.scalar(known.filter_by(id=name)):
            if alias := aliases.find_alias(connection, name, lang):
                return alias.checkpoint
            name = locate_checkpoint(ref, lang).id if Path(ref).is_dir() else name
        if not connection.scalar(known.filter_by(id=name)):
            raise GecpError(
                f"The registry has no run, checkpoint or alias {name!r}. "
                "`gecp registry runs` and `gecp registry checkpoints` list them."
            )
        return name

    def _run(self, connection: Connection, name: str, lang: str | None) -> Row[Any]:
        if run := queries.find_run(connection, name):
            return run
        maker = select(tables.checkpoints.c.run).filter_by(id=self._id(connection, name, lang))
        if run := queries.find_run(connection, connection.scalar(maker) or ""):
            return run
        raise GecpError(f"No run in this registry made {name}, so it has no settings. Name a run.")


class Store(SqlStore):
    """The store that the core loads: it writes runs, and hands a server the queries."""

    def queries(self) -> Registry:
        return Registry()
