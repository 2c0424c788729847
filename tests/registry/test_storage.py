"""Schemas, backups, copies and many writers, on both databases."""

import json
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

import gecp
from gecp_registry import Registry, ownership, schema
from gecp_registry.database import Database, sqlite_url
from gecp_registry.store import SqlStore
from gecp_registry.tables import metadata
from support import python

FROZEN = Path(__file__).parent / "frozen"
FORKING = """
import json, multiprocessing, runpy, sys
import alembic.command, gecp.cli, gecp_registry.api

def run(module, *arguments):
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__")

fork = multiprocessing.get_context("fork")
processes = [fork.Process(target=run, args=command) for command in json.load(sys.stdin)]
for process in processes:
    process.start()
for process in processes:
    process.join()
print(json.dumps([process.exitcode for process in processes]))
"""
"""Runs modules at once, each in a process, and prints their exit codes. They share the imports."""
both = pytest.mark.usefixtures("database")


def thaw(version, tmp_path):
    """Put a frozen registry into the database under test, as its own release would have it."""
    with closing(sqlite3.connect(tmp_path / "frozen.db")) as frozen:
        frozen.executescript((FROZEN / f"{version}.sql").read_text("utf-8"))
    with Database(sqlite_url(tmp_path / "frozen.db")).reading() as source:
        schema.copy(source, Database(), version)
    return tmp_path / "frozen.db"


def rows_of(file):
    with closing(sqlite3.connect(file)) as connection:
        return sorted(line for line in connection.iterdump() if line.startswith("INSERT"))


@both
def test_the_migrations_give_the_declared_schema():
    with schema.open_database().reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.SCHEMA
        assert compare_metadata(context, metadata) == []


@both
@pytest.mark.parametrize("version", [f"{n:04}" for n in range(1, int(schema.SCHEMA) + 1)])
def test_a_registry_of_each_schema_version_opens_whole(cli, tmp_path, version, train_dictionary):
    thaw(version, tmp_path)
    (run,) = cli("registry", "runs", "--json").json
    shown = cli("registry", "show", run["run"], "--json").json
    assert (run["status"], run["method"], len(shown["cycles"])) == ("finished", "csa", 3)
    best = cli("registry", "best", "--lang", "en", "--json").json
    assert best["checkpoint"] == run["checkpoint"] == shown["cycles"][2]["checkpoint"]
    assert len(cli("registry", "show", best["checkpoint"], "--json").json["lineage"]) == 2
    noted = cli("registry", "show", best["checkpoint"], "--json").json["note"]
    assert (shown["tags"], bool(noted)) == ((["paper"], True) if version >= "0005" else ([], False))
    assert train_dictionary("zh").checkpoint == gecp.best("zh").checkpoint


@both
def test_an_upgrade_backs_up_first_and_changes_nothing_if_it_cannot(cli, tmp_path, home):
    frozen = thaw("0001", tmp_path)
    home.mkdir()
    (home / "backups").touch()
    assert "Nothing was changed" in cli("registry", "runs").err
    (home / "backups").unlink()
    assert rows_of(cli("registry", "upgrade", "--json").json["backup"]) == rows_of(frozen)
    assert cli("registry", "upgrade", "--json").json == {"schema": schema.SCHEMA, "backup": None}


@both
@pytest.mark.parametrize(
    ("found", "advice"), [("9999", "Upgrade gecp"), ("ae1027", "another program")]
)
def test_a_schema_that_this_gecp_does_not_know_is_refused(cli, found, advice):
    with schema.open_database().writing() as connection:
        connection.execute(text(f"UPDATE alembic_version SET version_num = '{found}'"))
    for command in ("runs", "upgrade"):
        assert advice in cli("registry", command).err


def test_a_damaged_file_is_refused(cli, home):
    home.mkdir()
    (home / "registry.db").write_text("not a database" * 100)
    assert "cannot be used: file is not a database" in cli("registry", "runs").err


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:s3cret@/db?host={}",
        "postgres://u@/db?host={}&password=s3cret",
        "u:s3cret",
        "mysql://u:s3cret@/db?unix_socket={}",
    ],
)
def test_a_url_that_does_not_work_is_an_error_without_the_password(cli, url, tmp_path, monkeypatch):
    monkeypatch.setenv("GECP_DATABASE_URL", url.format(tmp_path))  # a folder with no socket
    result = cli("registry", "runs")
    assert result.status == 2
    assert "s3cret" not in result.err


def test_a_registry_moves_to_another_database(train_dictionary, new_database, cli, monkeypatch):
    run, url = train_dictionary(method="csa"), new_database()
    Registry().set_alias("production", run.checkpoint)
    before = Registry().show(run.id), Registry().show("production"), Registry().leaderboard()
    assert "Copied" in cli("registry", "copy", url).err
    assert "already holds a registry" in cli("registry", "copy", url).err
    monkeypatch.setenv("GECP_DATABASE_URL", url)
    assert (
        Registry().show(run.id),
        Registry().show("production"),
        Registry().leaderboard(),
    ) == before
    train_dictionary()
    assert len(Registry().runs()) == 2


@both
def test_a_home_folder_can_be_moved_even_in_mid_run(train_dictionary, home, tmp_path, monkeypatch):
    base = train_dictionary(settings={"dictionary.learns": 1})
    Registry().set_alias("production", base.checkpoint)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(SqlStore, "finish_run", lambda *_: 1 / 0)
        train_dictionary(method="csa", start="production", name="later")
    monkeypatch.setenv("GECP_HOME", str(shutil.move(home, tmp_path / "a b%?c")))
    assert gecp.resume("later").dev.value > base.dev.value
    assert gecp.load("best").correct(["She go."])[0].corrected == "She goes."


@both
def test_a_live_run_cannot_be_claimed_twice():
    store = SqlStore()
    store.create_run("r", {"lang": "en", "model": "m", "method": "csa"}, {})
    with store.claim("r", 0):
        assert store.run("r").status == "running"
        with pytest.raises(gecp.GecpError, match="Another process"), SqlStore().claim("r", 0):
            pass
    assert store.run("r").status == "interrupted"
    with pytest.raises(ValueError, match="half"), store.claim("r", 0):
        raise ValueError("a NUL \0 and half \udc80 a character")
    assert Registry().show("r")["error"] == r"a NUL \0 and half \udc80 a character"


@both
def test_a_run_on_another_machine_is_claimed_only_after_its_heartbeats_stop(monkeypatch):
    store, stop = SqlStore(), threading.Event()
    store.create_run("r", {"lang": "en", "model": "m", "method": "csa"}, {})
    monkeypatch.setattr(ownership, "HEARTBEAT_SECONDS", 0.05)

    def beat():
        with store.database.writing() as connection:
            sign = text("UPDATE runs SET owner = 'elsewhere 1 1', heartbeat = :now")
            connection.execute(sign, {"now": time.time()})

    def keep_beating():
        while not stop.wait(0.05):
            beat()

    beat()
    (thread := threading.Thread(target=keep_beating)).start()
    try:
        with pytest.raises(gecp.GecpError, match="Another process"), store.claim("r", 0):
            pass
    finally:
        stop.set()
        thread.join()
    monkeypatch.setattr(ownership, "TIMEOUT_SECONDS", 0.3)
    with store.claim("r", 0):
        assert store.run("r").status == "running"


@both
@pytest.mark.slow
def test_sixteen_writers_lose_nothing_though_some_are_killed_in_a_transaction(pairs):
    train = ["train", "--lang", "en", "--method", "csa", "--model", "dictionary"]
    train += ["--train", pairs["en"], "--dev", pairs["en"], "--set", "dictionary.learns=1"]
    commit = "sqlalchemy.engine.base:Connection.commit"
    fatal = {0: 1, 3: 2, 6: 5, 9: 8, 12: 11, 15: 14}  # The first may be the one that migrates.

    def command(n):
        killing = ["support.dying", "SIGKILL", commit, str(fatal[n])] if n in fatal else ["gecp"]
        return [*killing, *map(str, train), "--name", f"run {n}"]

    done = python("-c", FORKING, input=json.dumps([command(n) for n in range(16)]))
    exit_codes = json.loads(done.stdout.splitlines()[-1])
    assert exit_codes == [-9 if n in fatal else 0 for n in range(16)], done.stderr
    registry = Registry()
    assert len(registry.runs(status="finished")) == 10
    assert registry.runs(status="running") == []

    data = {"train": pairs["en"], "dev": pairs["en"], "settings": {"dictionary.learns": 1}}
    runs = [gecp.train("en", "csa", model="dictionary", name=f"run {n}", **data) for n in range(16)]
    assert len({tuple(cycle.value for cycle in run.cycles) for run in runs}) == 1
    expected = sorted(cycle.checkpoint for run in runs for cycle in run.cycles)
    assert sorted(row.checkpoint for row in registry.checkpoints()) == expected
    assert sorted(entry.checkpoint for entry in registry.leaderboard()) == expected
    assert registry.best().checkpoint == registry.leaderboard()[0].checkpoint
    assert {len(registry.show(run.id)["cycles"]) for run in runs} == {len(runs[0].cycles)}
