"""The core's `RunStore`, in SQL."""

import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path

from sqlalchemy import insert, select, update

from gecp.checkpoint import Checkpoint, CorpusNote
from gecp.corpus import Corpus
from gecp.errors import GecpError
from gecp.home import home
from gecp.scores import Score
from gecp.store import Best, Cycle, Json, RunRecord
from gecp_registry import queries, tables
from gecp_registry.database import Database, insert_once
from gecp_registry.ownership import owning, status_of
from gecp_registry.tables import benchmarks, checkpoints, runs, stages


class SqlStore:
    def __init__(self) -> None:
        self._database = Database()

    def create_run(self, run: str, settings: Json, fingerprints: Mapping[str, str]) -> None:
        with self._database.writing() as connection:
            connection.execute(
                insert(runs).values(
                    id=run,
                    status="running",
                    settings=settings,
                    fingerprints=dict(fingerprints),
                    created=time.time(),
                    seconds=0,
                    **{key: settings[key] for key in ("lang", "model", "method")},
                )
            )

    def run(self, run: str) -> RunRecord:
        with self._database.reading() as connection:
            row = connection.execute(select(runs).where(runs.c.id == run)).first()
        if row is None:
            raise GecpError(f"No run is called {run!r}. `gecp registry runs` lists them.")
        status = status_of(row)
        return RunRecord(row.id, status, row.settings, row.fingerprints, row.seconds, row.result)

    def claim(self, run: str, seconds: float) -> AbstractContextManager[None]:
        return owning(self._database, run, seconds)

    def finish_run(self, run: str, result: Json) -> None:
        with self._database.writing() as connection:
            finished = update(runs).values(status="finished", result=result)
            connection.execute(finished.where(runs.c.id == run))

    def stages(self, run: str) -> dict[str, Json]:
        with self._database.reading() as connection:
            return queries.stages_of(connection, run)

    def add_stage(self, run: str, name: str, result: Json) -> None:
        with self._database.writing() as connection:
            row = {"run": run, "name": name, "result": result, "created": time.time()}
            connection.execute(insert(stages).values(row))

    def add_cycle(self, run: str, cycle: Cycle) -> None:
        with self._database.writing() as connection:
            insert_once(connection, tables.cycles, run=run, **asdict(cycle))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        manifest, path = checkpoint.manifest, checkpoint.path
        stored = (path.relative_to(home()) if path.is_relative_to(home()) else path).as_posix()
        with self._database.writing() as connection:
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
            if not (home() / known.path).is_dir():  # the user has moved the folder
                connection.execute(update(checkpoints).where(this).values(path=stored))
            for note in manifest.corpora:
                insert_once(connection, tables.corpora, **note.model_dump())
                link = {"checkpoint": checkpoint.id, "corpus": note.fingerprint}
                insert_once(connection, tables.trained_on, **link)

    def add_score(
        self, checkpoint: str, data: Corpus, role: str, score: Score, decoding: Json
    ) -> None:
        note = CorpusNote.of(data)
        key = {"corpus": note.fingerprint, "signature": score.signature}
        with self._database.writing() as connection:
            insert_once(connection, tables.corpora, **note.model_dump())
            insert_once(connection, benchmarks, metric=score.metric, **key)
            insert_once(
                connection,
                tables.evaluations,
                checkpoint=checkpoint,
                benchmark=connection.scalar(select(benchmarks.c.id).filter_by(**key)),
                role=role,
                decoding=json.dumps(decoding, sort_keys=True),
                value=score.value,
                score=score.to_json(),
                created=time.time(),
            )

    def locate(self, name: str) -> Path | None:
        with self._database.reading() as connection:
            path = connection.scalar(select(checkpoints.c.path).where(checkpoints.c.id == name))
        return None if path is None else home() / path

    def best(
        self,
        lang: str | None,
        *,
        model: str | None = None,
        fingerprint: str | None = None,
        metric: str | None = None,
    ) -> Best:
        with self._database.reading() as connection:
            return queries.best(connection, lang, model, fingerprint, metric)
