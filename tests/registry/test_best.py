"""`best` is decided head to head, and a run can be deleted."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import Engine, event
from sqlalchemy.exc import OperationalError

import gecp
from gecp_registry import Registry
from support import ROOT
from support.dictionary import Dictionary, Lookup

pytestmark = pytest.mark.usefixtures("database")

MINE = [("He go out.", "He goes out."), ("I saw two tree.", "I saw two trees.")]
HARDER = [*MINE, ("She sing well.", "She sings well.")]


def test_a_weak_run_on_a_new_dev_set_leaves_best_alone(cli, train_dictionary, write, monkeypatch):
    real, dev = train_dictionary(), write("mine.tsv", MINE)
    during, fit = [], Dictionary.fit
    monkeypatch.setattr(Dictionary, "fit", lambda *a: during.append(gecp.best()) or fit(*a))
    data = "--lang", "en", "--model", "dictionary", "--train", dev, "--dev", dev, "--method", "csa"
    result = cli("train", *data, "--set", "dictionary.never=['go']")
    assert {best.checkpoint for best in (*during, gecp.best())} == {real.checkpoint}
    assert gecp.best().data == "en.tsv"
    assert f"{real.checkpoint} best before it 100.00" in " ".join(result.out.split())
    assert f"`best` stays {real.checkpoint}, which this run did not beat on mine.tsv." in result.out
    assert Registry().best(method="supervised").data == "en.tsv"


def test_a_run_that_beats_best_takes_over_and_a_tie_does_not(train_dictionary, write):
    old = train_dictionary()
    tie = train_dictionary(dev=write("mine.tsv", MINE))
    assert (tie.baselines[0].value, gecp.best().checkpoint) == (tie.dev.value, old.checkpoint)
    harder = write("harder.tsv", HARDER)
    new = train_dictionary(train=harder, dev=harder)
    assert (gecp.best().checkpoint, gecp.best().data) == (new.checkpoint, "harder.tsv")
    assert new.verdict == f"`best` is now {new.checkpoint}."
    assert gecp.resume(new.id).baselines == new.baselines


def test_doing_nothing_on_a_dev_set_without_errors_wins_nothing(train_dictionary, write):
    old = train_dictionary()
    clean = write("clean.tsv", [("They go out.", "They go out.")])
    idle = train_dictionary(dev=clean, settings={"dictionary.learns": 0})
    assert (idle.dev.value, idle.baselines[0].value, gecp.best().checkpoint) == (
        1,
        0,
        old.checkpoint,
    )


def test_a_run_on_the_deciding_dev_set_still_names_the_best_before_it(train_dictionary):
    weak = train_dictionary(settings={"dictionary.learns": 1})
    (baseline,) = train_dictionary().baselines
    assert (baseline.checkpoint, baseline.value) == (weak.checkpoint, weak.dev.value)
    assert "trained on 7 of these" in baseline.note


def test_training_that_does_harm_shows_both_scores(train_dictionary, write):
    base = train_dictionary()
    noisy = write("noisy.tsv", [("He is out.", "He is in.")])
    run = train_dictionary(start=base.checkpoint, train=noisy, dev=write("mine.tsv", MINE))
    assert run.to_json()["baselines"] == [
        {"checkpoint": base.checkpoint, "roles": ("best", "from"), "value": 1, "note": ""}
    ]
    assert (run.dev.value < 1, gecp.best().checkpoint) == (True, base.checkpoint)


@pytest.mark.parametrize("cause", ["folder", "remote", "fault"])
def test_a_best_that_cannot_be_scored_stays_and_says_why(
    train_dictionary, write, monkeypatch, pairs, cause
):
    old, harder = train_dictionary(settings={"dictionary.learns": 1}), write("harder.tsv", HARDER)
    if cause == "folder":
        shutil.rmtree(old.path)
    elif cause == "remote":
        monkeypatch.setattr(Lookup, "remote", True, raising=False)
    else:
        load = Dictionary.load
        monkeypatch.setattr(Dictionary, "load", lambda *a: 1 / 0 if a[1] == old.path else load(*a))
    run = train_dictionary(train=[harder, pairs["en"]], dev=harder)
    reason = {"folder": "not there", "remote": "another machine", "fault": "ZeroDivision"}[cause]
    assert (run.baselines[0].value, reason in run.baselines[0].note) == (None, True)
    assert gecp.best().checkpoint == old.checkpoint
    assert f"gecp evaluate {run.checkpoint}" in run.verdict
    gecp.evaluate(run.checkpoint, pairs["en"])
    assert gecp.best().checkpoint == run.checkpoint


def test_a_score_that_is_measured_again_replaces_the_old_one(record):
    record("a", 0.9)
    record("b", 0.5)
    record("a", 0.4)
    assert (gecp.best().checkpoint, gecp.best().value) == ("b", 0.5)


def test_deleting_a_run_gives_best_back(cli, train_dictionary, write, home):
    old, harder = train_dictionary(), write("harder.tsv", HARDER)
    new = train_dictionary(method="csa", train=harder, dev=harder, name="new")
    assert cli("registry", "delete", "new", "--json").json["run"] == new.id
    assert [run.run for run in Registry().runs()] == [path.name for path in home.glob("runs/*")]
    assert [row.checkpoint for row in Registry().checkpoints(removed=True)] == [old.checkpoint]
    assert gecp.best().checkpoint == old.checkpoint
    assert train_dictionary(name="new").id == new.id
    for run in (new, old):
        Registry().delete(run.id)
    assert Registry().languages() == []


def test_a_deleted_ancestor_stays_in_the_lineage(train_dictionary):
    base = train_dictionary(settings={"dictionary.learns": 1})
    child = train_dictionary(method="csa", start=base.checkpoint)
    Registry().delete(base.id)
    first = Registry().lineage(child.checkpoint)[0]
    assert (first.checkpoint, first.status) == (base.checkpoint, "removed")
    assert [entry.checkpoint for entry in Registry().leaderboard()].count(base.checkpoint) == 0


def test_a_run_that_is_needed_is_not_deleted(cli, train_dictionary):
    run = train_dictionary()
    Registry().set_alias("production", run.checkpoint)
    assert "The alias production names" in cli("registry", "delete", run.id).err
    Registry().remove_alias("production")
    loaded = gecp.load(run.checkpoint)
    assert "open. Stop it first" in cli("registry", "delete", run.id).err
    del loaded
    later = train_dictionary(method="csa", start=run.checkpoint)  # No cycle can help it.
    assert f"Run {later.id} has returned" in cli("registry", "delete", run.id).err
    assert "No run is called" in cli("registry", "delete", "nothing").err
    assert gecp.load(run.checkpoint).correct(["She go."])[0].corrected == "She goes."


def test_gc_frees_a_full_disk_before_it_writes(cli, train_dictionary):
    run = train_dictionary(method="csa", settings={"dictionary.learns": 1})
    doomed = [garbage.path for garbage in Registry().gc(dry_run=True)]

    def full_disk(connection, cursor, statement, *_):
        if statement.startswith("UPDATE") and any(any(path.glob("*")) for path in doomed):
            raise OperationalError(statement, (), OSError("database or disk is full"))

    event.listen(Engine, "before_cursor_execute", full_disk)
    try:
        assert len(cli("registry", "gc", "--json").json) == len(doomed) > 0
    finally:
        event.remove(Engine, "before_cursor_execute", full_disk)
    assert [row.checkpoint for row in Registry().checkpoints()] == [run.checkpoint]


def test_gc_needs_no_room_for_an_upgrade(cli, home, monkeypatch):
    monkeypatch.delenv("GECP_DATABASE_URL")
    shutil.copytree(ROOT / "tests/releases/7e78f55/home", home)
    assert cli("registry", "gc", "--beaten", "--json").json
    with closing(sqlite3.connect(home / "registry.db")) as registry:
        assert registry.execute("SELECT * FROM alembic_version").fetchall() == [("0002",)]
