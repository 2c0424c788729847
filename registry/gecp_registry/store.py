"""Implements the core's `RunStore` in SQL."""

import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from gecp import Corpus, GecpError, Score
from gecp.plugin import Checkpoint, Cycle, home_folder
from gecp.plugin.runs import UNRANKED_ROLES, Best, CorpusNote, Json, RunRecord
from gecp_registry import queries, ranking, standings, tables
from gecp_registry.database import insert_once
from gecp_registry.ownership import claim_run, status_of
from gecp_registry.schema import open_database
from gecp_registry.selection import Data, Selection, fingerprints
from gecp_registry.tables import benchmarks, checkpoints, corpora, evaluations, runs, stages


class SqlStore:
    def __init__(self) -> None:
        self.database = open_database()

    def create_run(self, run: str, settings: Json, fingerprints: Mapping[str, str]) -> None:
        row = {key: settings[key] for key in ("lang", "model", "method")}
        row |= {"settings": settings, "fingerprints": dict(fingerprints), "created": time.time()}
        # If two launches have the same name, both get here, but only one can claim the run.
        self.database.write(insert_once, runs, id=run, status="running", seconds=0, **row)

    def find_run(self, run: str) -> RunRecord | None:
        row = self.database.read(queries.find_run, run)
        return None if row is None else _run_record(row)

    def run(self, run: str) -> RunRecord:
        return _run_record(self.database.read(queries.require_run, run))

    def claim(self, run: str, seconds: float) -> AbstractContextManager[None]:
        return claim_run(self.database, run, seconds)

    def finish_run(self, run: str, result: Json) -> None:
        with self.database.writing() as connection:
            finished = update(runs).values(status="finished", result=result)
            connection.execute(finished.filter_by(id=run))

    def stages(self, run: str) -> dict[str, Json]:
        return self.database.read(queries.stages_of, run)

    def cycles(self, run: str) -> list[Cycle]:
        return self.database.read(queries.cycles_of, run)

    def scores(self, checkpoint: str) -> list[Json]:
        return list(self.database.read(queries.describe_checkpoint, checkpoint)["scores"])

    def add_stage(self, run: str, name: str, result: Json) -> None:
        with self.database.writing() as connection:
            row = {"run": run, "name": name, "result": result, "created": time.time()}
            connection.execute(insert(stages).values(row))

    def add_cycle(self, run: str, cycle: Cycle) -> None:
        self.database.write(insert_once, tables.cycles, run=run, **asdict(cycle))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        manifest, path, home = checkpoint.manifest, checkpoint.path, home_folder()
        stored = (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()
        row = manifest.model_dump(include={"id", "lang", "model", "run", "parent"})
        row |= {"path": stored, "digest": checkpoint.digest}
        with self.database.writing() as connection:
            insert_once(connection, checkpoints, created=time.time(), **row)
            known = connection.execute(select(checkpoints).filter_by(id=checkpoint.id)).one()
            if known.digest != checkpoint.digest:
                raise GecpError(
                    f"The registry knows other weights as {checkpoint.id}. Give {path} another "
                    "id in its gecp.json."
                )
            if known.removed or not (home / known.path).is_dir():  # The user has moved the folder.
                moved = update(checkpoints).values(path=stored, removed=None)
                connection.execute(moved.filter_by(id=checkpoint.id))
            for position, parent in enumerate(manifest.other_parents):
                descent = {"checkpoint": checkpoint.id, "position": position, "parent": parent}
                insert_once(connection, tables.other_parents, **descent)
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
                if role not in UNRANKED_ROLES:
                    standings.add_evaluation(connection, connection.execute(this).one())
            elif old.score != result["score"]:  # Another version or machine has measured it.
                connection.execute(update(evaluations).filter_by(id=old.id).values(result))
                standings.recount(connection, old.benchmark)

    def promote(self, lang: str, data: Corpus, score: Score) -> None:
        key = {"corpus": data.stats.fingerprint, "signature": score.signature}
        with self.database.writing() as connection:
            if benchmark := connection.scalar(select(benchmarks.c.id).filter_by(**key)):
                standings.promote(connection, benchmark, lang)

    def current_best(self, lang: str) -> Best | None:
        return self.best(lang) if lang in self.database.read(ranking.scored_languages) else None

    def locate(self, name: str, lang: str | None = None) -> Path | None:
        row = self.database.read(queries.find_checkpoint, name, lang)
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
        selection = Selection(lang, model, data=data, metric=metric)
        return self.database.read(ranking.best, selection, usable)


def set_licence(connection: Connection, data: Data, licence: str) -> None:
    named = update(corpora).where(corpora.c.fingerprint.in_(fingerprints(connection, data)))
    if (count := connection.execute(named.values(licence=licence)).rowcount) != 1:
        raise GecpError(
            f"{count} corpora in the registry are {data}. "
            "Give a fingerprint from `gecp registry corpora`."
        )


def _run_record(row: Row[Any]) -> RunRecord:
    status = status_of(row)
    return RunRecord(
        row.id, status, row.settings, row.fingerprints, row.seconds, row.result, row.error
    )


def _add_corpus(connection: Connection, note: CorpusNote) -> None:
    insert_once(connection, corpora, **note.model_dump())
    if note.licence != "unknown":
        unlicensed = update(corpora).filter_by(fingerprint=note.fingerprint, licence="unknown")
        connection.execute(unlicensed.values(licence=note.licence))
