import os
import secrets

import pytest
from sqlalchemy import create_engine, make_url

from gecp.checkpoints.checkpoint import Checkpoint, CorpusNote, Manifest
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.scores import Score
from gecp_registry.store import SqlStore


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.external)])
def new_database(request, tmp_path):
    """Gives the URL of an empty database. GECP_TEST_POSTGRES is that of a server to make it on."""
    if request.param == "sqlite":
        yield lambda: f"sqlite:///{tmp_path}/{secrets.token_hex(4)}.db"
        return
    assert os.environ.get("GECP_TEST_POSTGRES"), "Set GECP_TEST_POSTGRES to a server's URL."
    url, names = make_url(os.environ["GECP_TEST_POSTGRES"]), []
    server = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with server.connect() as connection:

        def create():
            names.append(f"gecp_{secrets.token_hex(4)}")
            connection.exec_driver_sql(f"CREATE DATABASE {names[-1]}")
            return url.set(database=names[-1]).render_as_string(hide_password=False)

        yield create
        for name in names:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.dispose()


@pytest.fixture
def database(new_database, monkeypatch):
    monkeypatch.setenv("GECP_DATABASE_URL", new_database())


@pytest.fixture
def record(home):
    """Records a score of a checkpoint that has no folder."""

    def add(name, value, data="dev", role="dev", lang="en", model="m", licences=(), **decoding):
        notes = [
            CorpusNote(name=text, fingerprint=text, sentences=1, licence=text) for text in licences
        ]
        fixed = {"tokenizer": "words", "aligner": "levenshtein", "threshold": 0, "files": {}}
        manifest = Manifest(id=name, model=model, lang=lang, corpora=notes, **fixed)
        store, corpus = SqlStore(), Corpus.of(data, [Example("1", data, (data,))])
        store.add_checkpoint(Checkpoint(home / "runs" / name, manifest))
        store.add_score(name, corpus, role, Score("m2", value, None, "m2"), decoding)

    return add
