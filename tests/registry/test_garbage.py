"""`gc` frees disk, and never takes what is needed."""

import gc
import shutil
import subprocess
import sys

import pytest

import gecp
from gecp_registry import Registry
from gecp_registry.store import SqlStore

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture
def cycled(train_dictionary):
    """A run whose last checkpoint is its best, and the ids of the two before it."""
    run = train_dictionary(method="csa", settings={"dictionary.learns": 1, "csa.cycles": 2})
    *beaten, last = (cycle.checkpoint for cycle in run.cycles)
    assert (len(beaten), last) == (2, run.checkpoint)
    return run, beaten


def names(**options):
    return [garbage.name for garbage in Registry().gc(**options)]


def test_a_dry_run_lists_what_then_goes_and_the_records_stay(cycled, cli, home):
    run, beaten = cycled
    files, scores = sorted(home.rglob("*")), len(Registry().leaderboard())
    listed = cli("registry", "gc", "--dry-run", "--json").json
    assert sorted(home.rglob("*")) == files
    assert [item["name"] for item in listed] == beaten
    assert cli("registry", "gc", "--json").json == listed
    assert names() == []
    assert [row.checkpoint for row in Registry().checkpoints()] == [run.checkpoint]
    assert [item.status for item in Registry().lineage("best")] == ["removed", "removed", "kept"]
    assert len(Registry().leaderboard()) == scores
    assert gecp.load("best").correct(["She go."])[0].edits
    with pytest.raises(gecp.GecpError, match="gc` has removed"):
        gecp.load(beaten[0])


def test_an_aliased_checkpoint_stays_and_so_does_the_best_on_any_benchmark(cycled, write):
    _, (first, second) = cycled
    Registry().set_alias("old", first)
    gecp.evaluate(second, write("test.tsv", [("I is.", "I am.")]))
    assert names(beaten=True, unfinished=True) == []


def test_a_checkpoint_stays_while_a_process_has_it_loaded(cycled):
    _, (first, second) = cycled
    script = "import gecp, sys; item = gecp.load(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, first], **pipes) as process:
        process.stdout.readline()
        assert names() == [second]
        process.kill()
    assert names() == [first]


def test_a_runs_result_goes_only_if_asked_and_a_folder_from_elsewhere_never(
    train_dictionary, tmp_path, pairs
):
    weak, other = (train_dictionary(settings={"dictionary.learns": 1}) for _ in range(2))
    gecp.evaluate(shutil.move(other.path, tmp_path / "mine"), pairs["en"], metric="m2")
    train_dictionary()
    assert names() == []
    assert names(beaten=True) == [weak.checkpoint]
    assert gecp.evaluate(other.checkpoint, pairs["en"], metric="m2").value == other.dev.value


def test_a_stopped_run_keeps_all_that_it_needs_until_it_is_given_up(
    cycled, train_dictionary, monkeypatch, tmp_path
):
    _, (first, second) = cycled
    with monkeypatch.context() as patch:
        patch.setattr(SqlStore, "finish_run", lambda *_: 1 / 0)
        for name in ("resumed", "given up"):
            with pytest.raises(ZeroDivisionError):
                train_dictionary(
                    method="csa", start=first, name=name, settings={"dictionary.learns": 0}
                )
    gc.collect()  # The tracebacks held checkpoints.
    with monkeypatch.context() as patch:
        patch.setenv("GECP_HOME", str(tmp_path / "of a colleague"))
        assert names(unfinished=True) == []
    assert names() == [second]
    assert gecp.resume("resumed").cycles[0].checkpoint == first
    assert any(name.endswith("cycle-1/fit") for name in names(unfinished=True))
    with pytest.raises(gecp.GecpError, match="Start a new run"):
        gecp.resume("given up")
