import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import gecp
from gecp_registry.database import SCHEMA, Database
from gecp_registry.store import SqlStore
from gecp_registry.tables import metadata

FROZEN = Path(__file__).parent / "frozen"


def test_the_migrations_give_the_declared_schema():
    with Database().reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == SCHEMA
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize("version", range(1, int(SCHEMA) + 1))
def test_a_registry_of_each_schema_version_opens_whole(cli, home, version):
    home.mkdir()
    with sqlite3.connect(home / "registry.db") as database:
        database.executescript((FROZEN / f"{version:04}.sql").read_text("utf-8"))
    (run,) = cli("registry", "runs", "--json").json
    shown = cli("registry", "show", run["run"], "--json").json
    assert (run["status"], run["method"], len(shown["cycles"])) == ("finished", "csa", 3)
    best = cli("registry", "best", "--lang", "en", "--json").json
    assert best["checkpoint"] == run["checkpoint"] == shown["cycles"][2]["checkpoint"]
    assert len(cli("registry", "show", best["checkpoint"], "--json").json["lineage"]) == 2


def test_best_never_ranks_across_benchmarks(train_dictionary, write, cli, pairs):
    easy = write("easy.tsv", [("He go.", "He goes.")])
    perfect = train_dictionary(dev=easy)
    strong = train_dictionary()
    weak = train_dictionary(settings={"dictionary.learns": 1})
    assert weak.dev.value < strong.dev.value < perfect.dev.value
    gecp.evaluate(weak.checkpoint, write("test.tsv", [("It go.", "It goes.")]))

    best = cli("registry", "best", "--lang", "en", "--json").json
    assert (best["checkpoint"], best["run"], best["data"]) == (
        strong.checkpoint,
        strong.id,
        "en.tsv",
    )
    assert (best["path"], best["value"], len(best["others"])) == (
        str(strong.path),
        strong.dev.value,
        2,
    )
    assert gecp.best("en", data=easy).checkpoint == perfect.checkpoint
    with pytest.raises(gecp.GecpError, match="no scored checkpoint for 'en' that fits"):
        gecp.best("en", model="tagger")


def test_an_empty_registry_says_how_to_train(cli):
    result = cli("registry", "best", "--lang", "zh")
    assert result.status == 2
    assert "gecp train --lang zh" in result.err


def test_best_needs_a_language_when_there_are_two(train_dictionary):
    train_dictionary("en"), train_dictionary("zh")
    with pytest.raises(gecp.GecpError, match="Add --lang"):
        gecp.best()


def test_show_gives_lineage_scores_and_the_users_text_as_it_is(train_dictionary, cli, write):
    run = train_dictionary(method="csa", settings={"dictionary.learns": 1})
    name = "[bold]'; DROP TABLE runs; --.tsv"
    data = write(name, [("It go.", "It goes.")])
    assert cli("evaluate", "best", "--data", data, "--threshold", 0.9, "--json").json["fn"] == 1
    shown = cli("registry", "show", run.checkpoint, "--json").json
    earlier = [cycle.checkpoint for cycle in run.cycles]
    assert shown["lineage"][::-1] == earlier[: earlier.index(run.checkpoint)] != []
    assert [(s["role"], s["threshold"]) for s in shown["scores"]] == [("dev", 0.4), ("test", 0.9)]
    assert name in cli("registry", "show", run.checkpoint).out
    assert "regularize" in cli("registry", "show", run.id).out
    assert run.id in cli("registry", "runs").out


def test_a_home_folder_can_be_moved(train_dictionary, home, tmp_path, monkeypatch):
    train_dictionary()
    monkeypatch.setenv("GECP_HOME", str(shutil.move(home, tmp_path / "a b%?c")))
    assert gecp.load("best").correct(["She go."])[0].corrected == "She goes."


def test_a_database_url_selects_another_registry(train_dictionary, tmp_path, monkeypatch, home):
    monkeypatch.setenv("GECP_DATABASE_URL", f"sqlite:///{tmp_path}/other.db")
    assert train_dictionary().checkpoint == gecp.best("en").checkpoint
    assert not (home / "registry.db").exists()


def test_a_newer_schema_and_a_damaged_file_are_refused(cli, home):
    cli("registry", "runs")
    with sqlite3.connect(home / "registry.db") as database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "Upgrade gecp" in cli("registry", "runs").err
    (home / "registry.db").write_text("not a database" * 100)
    assert "cannot be used: file is not a database" in cli("registry", "runs").err


def test_a_live_run_cannot_be_claimed_twice():
    store = SqlStore()
    store.create_run("r", {"lang": "en", "model": "m", "method": "csa"}, {})
    with store.claim("r", 0):
        assert store.run("r").status == "running"
        with pytest.raises(gecp.GecpError, match="Another process"), SqlStore().claim("r", 0):
            pass
    assert store.run("r").status == "interrupted"


def test_four_processes_write_to_a_new_registry_at_once(cli, pairs):
    command = [sys.executable, "-m", "gecp", "train", "--lang", "en", "--method", "csa"]
    command += ["--model", "dictionary", "--train", pairs["en"], "--dev", pairs["en"]]
    processes = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(4)]
    for process in processes:
        _, errors = process.communicate()
        assert process.returncode == 0, errors
    assert [run["status"] for run in cli("registry", "runs", "--json").json] == ["finished"] * 4
    assert len(cli("registry", "checkpoints", "--json").json) == 12
