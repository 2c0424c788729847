"""The Python API of the registry, which answers the same queries as `gecp registry`."""

from pathlib import Path
from typing import Unpack

from gecp import GecpError
from gecp.plugin.runs import Best, Json, locate_checkpoint
from gecp_registry import (
    aliases,
    deleting,
    garbage,
    lookup,
    notes,
    queries,
    ranking,
    rows,
    schema,
    seeds,
)
from gecp_registry.database import Database
from gecp_registry.lineage import lineage
from gecp_registry.selection import Data, Filters, Selection
from gecp_registry.store import SqlStore, set_licence


class Registry:
    """The registry that `GECP_DATABASE_URL` names, or else the one in the home folder.

    Methods with `**filters` take any of these keyword arguments:

    - `lang`, `model` and `method` are the language, the architecture and the run's method.
    - `trained_on` is training data: a file, a `Corpus`, or a corpus's name or fingerprint.
    - `licence` is one licence or several. All of the training data must have one of them.
    - `data`, `metric` and `benchmark` select what a checkpoint was scored on.
    - `tag` is a tag of a run, or of a checkpoint or its run.

    Example:
        ```python
        registry = Registry()
        best = registry.best(lang="en", model="tagger")
        registry.set_alias("production", best.checkpoint)
        ```
    """

    def __init__(self) -> None:
        self._store = SqlStore()
        self._database = self._store.database

    def runs(self, *, status: str | None = None, **filters: Unpack[Filters]) -> list[rows.RunRow]:
        """List the runs.

        Args:
            status: Keep only runs that are `running`, `finished`, `failed`, `interrupted` or
                `abandoned`.
            **filters: The filters that the class describes.

        Returns:
            The matching runs, oldest first.

        Example:
            ```python
            unfinished = Registry().runs(status="interrupted", lang="en")
            ```
        """
        runs = self._database.read(queries.list_runs, Selection(**filters))
        return [run for run in runs if status in (None, run.status)]

    def checkpoints(
        self, *, removed: bool = False, **filters: Unpack[Filters]
    ) -> list[rows.CheckpointRow]:
        """List the checkpoints.

        Args:
            removed: Also list the checkpoints whose folders have been removed.
            **filters: The filters that the class describes.

        Returns:
            The matching checkpoints, oldest first.

        Example:
            ```python
            folders = [row.path for row in Registry().checkpoints(licence="MIT")]
            ```
        """
        return self._database.read(queries.list_checkpoints, Selection(**filters), removed)

    def corpora(self) -> list[rows.CorpusRow]:
        """List the corpora that were trained or scored on.

        Returns:
            The corpora, sorted by name.

        Example:
            ```python
            licences = {row.name: row.licence for row in Registry().corpora()}
            ```
        """
        return self._database.read(queries.list_corpora)

    def languages(self) -> list[str]:
        """List the languages that have a scored checkpoint.

        Returns:
            The language codes, sorted.

        Example:
            ```python
            has_chinese = "zh" in Registry().languages()
            ```
        """
        return self._database.read(ranking.scored_languages)

    def benchmarks(self, **filters: Unpack[Filters]) -> list[rows.BenchmarkRow]:
        """List the benchmarks. A benchmark is a corpus with a metric's signature.

        Args:
            **filters: The filters that the class describes.

        Returns:
            The benchmarks that have a matching score, in the order in which `best` prefers them.

        Example:
            ```python
            deciding, *others = Registry().benchmarks(lang="en")
            ```
        """
        return self._database.read(ranking.list_benchmarks, Selection(**filters))

    def best(self, **filters: Unpack[Filters]) -> Best:
        """Find the best checkpoint on the first benchmark that matches the filters.

        Args:
            **filters: The filters that the class describes.

        Returns:
            The checkpoint, its score and the benchmark. Other benchmarks are never compared.

        Raises:
            GecpError: If no checkpoint matches, or checkpoints of several languages do.

        Example:
            ```python
            corrector = gecp.load(Registry().best(lang="en", method="csa").path)
            ```
        """
        return self._database.read(ranking.best, Selection(**filters))

    def leaderboard(self, **filters: Unpack[Filters]) -> list[rows.Entry]:
        """Rank the checkpoints on the benchmark that `best` uses.

        Args:
            **filters: The filters that the class describes.

        Returns:
            Each matching checkpoint's highest score, best first.

        Raises:
            GecpError: If no checkpoint matches, or checkpoints of several languages do.

        Example:
            ```python
            top_three = Registry().leaderboard(lang="en", data="test.m2")[:3]
            ```
        """
        return self._database.read(ranking.leaderboard, Selection(**filters))

    def over_seeds(self, **filters: Unpack[Filters]) -> list[rows.SeedGroup]:
        """Rank groups of finished runs that differ only in their seeds.

        Args:
            **filters: The filters that the class describes.

        Returns:
            Each group's mean and standard deviation on the benchmark that `best` uses, best first.

        Raises:
            GecpError: If no checkpoint matches, or checkpoints of several languages do.

        Example:
            ```python
            for group in Registry().over_seeds(lang="en"):
                print(group.mean, group.spread, group.settings)
            ```
        """
        return self._database.read(seeds.over_seeds, Selection(**filters))

    def show(self, name: str | Path, lang: str | None = None) -> Json:
        """Describe a run, or else a checkpoint.

        Args:
            name: A run's id or name; a checkpoint's id, alias or folder; or `best`.
            lang: The language, if an alias or `best` exists for several.

        Returns:
            What `gecp registry show --json` prints: a run's settings, stages and cycles, or a
                checkpoint's lineage, corpora and scores.

        Example:
            ```python
            scores = Registry().show("best", "en")["scores"]
            ```
        """
        with self._database.reading() as connection:
            if run := queries.find_run(connection, str(name)):
                return queries.describe_run(connection, run)
            checkpoint = lookup.checkpoint_id(connection, name, lang)
            return queries.describe_checkpoint(connection, checkpoint)

    def lineage(self, ref: str | Path, lang: str | None = None) -> list[rows.Relative]:
        """List what a checkpoint was trained from, and everything that was trained from it.

        Args:
            ref: A checkpoint's id, alias or folder; a run's id or name; or `best`.
            lang: The language, if an alias or `best` exists for several.

        Returns:
            The ancestors from the oldest, the checkpoint, and each descendant after its parent.

        Example:
            ```python
            root = Registry().lineage("production")[0].checkpoint
            ```
        """
        with self._database.reading() as connection:
            return lineage(connection, lookup.checkpoint_id(connection, ref, lang))

    def diff(self, first: str, second: str, lang: str | None = None) -> list[rows.Difference]:
        """Compare the settings and data of two runs.

        Args:
            first: A run's id or name, or a checkpoint, which stands for the run that made it.
            second: The other run, named in the same way.
            lang: The language, if an alias or `best` exists for several.

        Returns:
            The settings that differ, with both values.

        Example:
            ```python
            changed = [row.setting for row in Registry().diff("production", "best")]
            ```
        """
        runs = (self._database.read(lookup.run_of, name, lang) for name in (first, second))
        return queries.differences(*runs)

    def aliases(self, lang: str | None = None) -> list[rows.Alias]:
        """List the aliases.

        Args:
            lang: Keep only this language's aliases.

        Returns:
            The aliases, sorted by name and language.

        Example:
            ```python
            checkpoints = {row.alias: row.checkpoint for row in Registry().aliases("en")}
            ```
        """
        return self._database.read(aliases.list_aliases, lang)

    def set_alias(self, name: str, ref: str | Path, lang: str | None = None) -> rows.Alias | None:
        """Point an alias at a checkpoint, for that checkpoint's language.

        Args:
            name: The alias, of up to 64 letters, digits, dots and hyphens.
            ref: A checkpoint's id, alias or folder, or `best`.
            lang: The language, if `ref` exists for several.

        Returns:
            The alias as it was before, or None if it is new.

        Example:
            ```python
            Registry().set_alias("production", "best", lang="en")
            ```
        """
        checkpoint = locate_checkpoint(ref, lang)
        self._store.add_checkpoint(checkpoint)
        return self._database.write(aliases.set_alias, name, checkpoint)

    def remove_alias(self, name: str, lang: str | None = None) -> rows.Alias:
        """Remove an alias. Its checkpoint stays.

        Args:
            name: The alias.
            lang: The language, if the alias exists for several.

        Returns:
            The alias that was removed.

        Example:
            ```python
            Registry().remove_alias("staging", lang="zh")
            ```
        """
        return self._database.write(aliases.remove_alias, name, lang)

    def set_note(self, name: str | Path, note: str, lang: str | None = None) -> str | None:
        """Replace the note of a run or a checkpoint. `show` gives it back.

        Args:
            name: A run's id or name; a checkpoint's id, alias or folder; or `best`.
            note: Up to 10,000 characters. An empty note removes the earlier one.
            lang: The language, if an alias or `best` exists for several.

        Returns:
            The note that it replaces, if any.

        Example:
            ```python
            Registry().set_note("production", "Trained on the export of May.")
            ```
        """
        subject = self._database.read(lookup.subject_id, name, lang)
        return self._database.write(notes.set_note, subject, note)

    def tag(
        self, name: str | Path, *tags: str, remove: bool = False, lang: str | None = None
    ) -> tuple[str, ...]:
        """Add tags to a run or a checkpoint, for the `tag` filter.

        Args:
            name: A run's id or name; a checkpoint's id, alias or folder; or `best`.
            *tags: The tags, each of up to 64 letters, digits and `.:=/-`.
            remove: Remove these tags instead.
            lang: The language, if an alias or `best` exists for several.

        Returns:
            The tags that it has now, sorted.

        Example:
            ```python
            Registry().tag("first try", "paper", "table-2")
            ```
        """
        subject = self._database.read(lookup.subject_id, name, lang)
        return self._database.write(notes.change_tags, subject, tags, remove)

    def set_licence(self, data: Data, licence: str) -> None:
        """Record a corpus's licence, for the `licence` filter.

        Args:
            data: A file, a `Corpus`, or a corpus's name or fingerprint.
            licence: The name of the licence.

        Raises:
            GecpError: Unless exactly one corpus in the registry matches `data`.

        Example:
            ```python
            Registry().set_licence("train.m2", "CC BY 4.0")
            ```
        """
        self._database.write(set_licence, data, licence)

    def gc(
        self, *, dry_run: bool = False, beaten: bool = False, unfinished: bool = False
    ) -> list[rows.Garbage]:
        """Remove the folders that nothing needs. All records stay in the registry.

        A checkpoint is kept if it leads a benchmark, has an alias, or is open in a process.

        Args:
            dry_run: Only list the folders.
            beaten: Also remove runs' results and imported checkpoints that lead no benchmark.
            unfinished: Also abandon failed and interrupted runs, which then cannot be resumed.

        Returns:
            The folders, each with its size and the reason for removing it.

        Example:
            ```python
            size = sum(folder.bytes for folder in Registry().gc(dry_run=True))
            ```
        """
        return garbage.collect(self._database, dry_run, beaten, unfinished)

    def delete(self, run: str) -> rows.Garbage:
        """Delete a run with its folder, its checkpoints and their scores.

        Args:
            run: The run's id or name.

        Returns:
            The run's folder and its size.

        Raises:
            GecpError: If the run is running, or if an alias, another run or a process needs one
                of its checkpoints.

        Example:
            ```python
            Registry().delete("first try")
            ```
        """
        return self._database.write(deleting.delete_run, run)

    def copy_to(self, url: str) -> int:
        """Copy the whole registry into an empty database.

        Args:
            url: The URL of a PostgreSQL database or a SQLite file.

        Returns:
            The number of rows that were copied.

        Example:
            ```python
            Registry().copy_to("postgresql://user@host/gecp")
            ```
        """
        target = Database(url)
        if target.name == self._database.name:
            raise GecpError("That is the registry itself. Give the URL of an empty database.")
        return self._database.write(schema.copy, target, schema.SCHEMA)


class Store(SqlStore):
    """The store that the core loads. It records runs, and gives access to the queries."""

    def queries(self) -> Registry:
        return Registry()
