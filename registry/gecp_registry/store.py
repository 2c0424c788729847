"""The core's `RunStore`, in SQL."""

import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path

from sqlalchemy import Connection, insert, select, update

from gecp import Corpus, GecpError, Score
from gecp.plugin import Checkpoint, Cycle, home_folder
from gecp.plugin.runs import Best, CorpusNote, Json, RunRecord
from gecp_registry import queries, ranking, standings, tables
from gecp_registry.aliases import find_alias
from gecp_registry.database import insert_once
from gecp_registry.ownership import owning, status_of
from gecp_registry.schema import open_database
from gecp_registry.selection import Data, Selection
from gecp_registry.tables import benchmarks, checkpoints, corpora, evaluations, runs, stages


class SqlStore:
    def __init__(self) -> None:
        self.database = open_database()

    def create_run(self, run: str, settings: Json, fingerprints: Mapping[str, str]) -> None:
        with self.database.writing() as connection:
            insert_once(  # Of two launches with one name, only one will get the claim.
                connection,
                runs,
                id=run,
                status="running",
                settings=settings,
                fingerprints=dict(fingerprints),
                created=time.time(),
                seconds=0,
                **{key: settings[key] for key in ("lang", "model", "method")},
            )

    def find_run(self, run: str) -> RunRecord | None:
        with self.database.reading() as connection:
            row = queries.find_run(connection, run)
        if row is None:
            return None
        status = status_of(row)
        return RunRecord(row.id, status, row.settings, row.fingerprints, row.seconds, row.result)

    def run(self, run: str) -> RunRecord:
        if found := self.find_run(run):
            return found
        raise GecpError(f"No run is called {run!r}. `gecp registry runs` lists them.")

    def claim(self, run: str, seconds: float) -> AbstractContextManager[None]:
        return owning(self.database, run, seconds)

    def finish_run(self, run: str, result: Json) -> None:
        with self.database.writing() as connection:
            finished = update(runs).values(status="finished", result=result)
            connection.execute(finished.where(runs.c.id == run))

    def stages(self, run: str) -> dict[str, Json]:
        with self.database.reading() as connection:
            return queries.stages_of(connection, run)

    def cycles(self, run: str) -> list[Cycle]:
        with self.database.reading() as connection:
            return queries.cycles_of(connection, run)

    def scores(self, checkpoint: str) -> list[Json]:
        with self.database.reading() as connection:
            return list(queries.describe_checkpoint(connection, checkpoint)["scores"])

    def add_stage(self, run: str, name: str, result: Json) -> None:
        with self.database.writing() as connection:
            row = {"run": run, "name": name, "result": result, "created": time.time()}
            connection.execute(insert(stages).values(row))

    def add_cycle(self, run: str, cycle: Cycle) -> None:
        with self.database.writing() as connection:
            insert_once(connection, tables.cycles, run=run, **asdict(cycle))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        manifest, path = checkpoint.manifest, checkpoint.path
        stored = (
            path.relative_to(home_folder()) if path.is_relative_to(home_folder()) else path
        ).as_posix()
        with self.database.writing() as connection:
            insert_once(
                connection,
                checkpoints,
                path=stored,
                digest=checkpoint.digest,
                created=time.time(),
                **manifest.model_dump(include={"id", "lang", "model", "run", "parent"}),
            )
            this = checkpoints.c.id == checkpoint.id
            known = connection.execute(select(checkpoints).where(this)).one()
            if known.digest != checkpoint.digest:
                raise GecpError(
                    f"The registry knows other weights as {checkpoint.id}. Give {path} another "
                    "id in its gecp.json."
                )
            if (
                known.removed or not (home_folder() / known.path).is_dir()
            ):  # The user has it elsewhere.
                connection.execute(
                    update(checkpoints).where(this).values(path=stored, removed=None)
                )
            for note in manifest.corpora:
                _add_corpus(connection, note)
                link = {"checkpoint": checkpoint.id, "corpus": note.fingerprint}
                insert_once(connection, tables.trained_on, **link)

    def add_score(
        self, checkpoint: str, data: Corpus, role: str, score: Score, decoding: Json
    ) -> None:
        note = CorpusNote.of(data)
        key = {"corpus": note.fingerprint, "signature": score.signature}
        with self.database.writing() as connection:
            _add_corpus(connection, note)
            number = select(benchmarks.c.id).filter_by(**key)
            if connection.scalar(number) is None:
                connection.execute(insert(benchmarks).values(metric=score.metric, **key))
            row = {"checkpoint": checkpoint, "benchmark": connection.scalar(number), "role": role}
            row["decoding"] = json.dumps(decoding, sort_keys=True)
            this = select(evaluations).filter_by(**row)
            result = {"value": score.value, "score": score.to_json(), "created": time.time()}
            if (old := connection.execute(this).first()) is None:
                connection.execute(insert(evaluations).values(row | result))
                if role != "reverse":
                    standings.stand(connection, connection.execute(this).one())
            elif old.score != result["score"]:  # Another version or machine has measured it.
                connection.execute(update(evaluations).filter_by(id=old.id).values(result))
                standings.recount(connection, old.benchmark)

    def promote(self, lang: str, data: Corpus, score: Score) -> None:
        key = {"corpus": data.stats.fingerprint, "signature": score.signature}
        with self.database.writing() as connection:
            if (
                benchmark := connection.scalar(select(benchmarks.c.id).filter_by(**key))
            ) is not None:
                standings.promote(connection, benchmark, lang)

    def current_best(self, lang: str) -> Best | None:
        with self.database.reading() as connection:
            is_scored = lang in ranking.scored_languages(connection)
            return ranking.best(connection, Selection(lang)) if is_scored else None

    def locate(self, name: str, lang: str | None = None) -> Path | None:
        with self.database.reading() as connection:
            row = connection.execute(select(checkpoints).filter_by(id=name)).first()
            if row is None and (alias := find_alias(connection, name, lang)):
                row = connection.execute(select(checkpoints).filter_by(id=alias.checkpoint)).one()
        if row and row.removed:
            raise GecpError(
                f"`gecp registry gc` has removed {name}, or its run was deleted. Choose another, "
                "or give a copy's folder."
            )
        return None if row is None else home_folder() / row.path

    def best(
        self,
        lang: str | None,
        *,
        model: str | None = None,
        data: Data | None = None,
        metric: str | None = None,
        usable: bool = False,
    ) -> Best:
        with self.database.reading() as connection:
            return ranking.best(
                connection, Selection(lang, model, data=data, metric=metric), usable
            )


def _add_corpus(connection: Connection, note: CorpusNote) -> None:
    insert_once(connection, corpora, **note.model_dump())
    if note.licence != "unknown":
        unlicensed = update(corpora).filter_by(fingerprint=note.fingerprint, licence="unknown")
        connection.execute(unlicensed.values(licence=note.licence))
