"""What a release has stored opens in this version, and gives what it gave then."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import gecp
from gecp.plugin import Checkpoint
from gecp_registry import Registry
from support.frozen import answers

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.json"))
FORMATS = sorted(Path(__file__).parent.glob("format-*"))
MODELS = "tagger", "seq2seq", "seq2seq-zh", "esdesc", "gector", "llm", "csa"
LATER = "tagger", "export", "esdesc", "esdesc-shared", "ensemble", "gector", "masked-lm"
LATER += "lasertagger", "pie", "levenshtein", "gector-new"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def expected(request, tmp_path, monkeypatch):
    """What the release said of its files, of which a copy is now the user's."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return json.loads((tmp_path / "expected.json").read_bytes())


def move_data(folder):
    """Make it as if the runs' data had always been in this folder."""
    with closing(sqlite3.connect("home/registry.db")) as registry, registry:
        moved = "/tmp/gecp-release", str(folder)
        registry.execute("UPDATE runs SET settings = replace(settings, ?, ?)", moved)


def assert_same(found, wanted, tolerance):
    assert found["corrected"] == wanted["corrected"]
    assert found["numbers"] == pytest.approx(wanted["numbers"], abs=tolerance)


def is_within(old, new):
    """Whether `new` holds all of `old`. It may have more keys."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.parametrize("name", MODELS)
def test_a_checkpoint_gives_the_same_outputs(expected, name):
    run, wanted = expected["shown"][name], expected["answers"][name]
    assert_same(answers(run["checkpoint"], run["lang"], "reference"), wanted, 1e-3)
    if name != "csa":  # After so few steps, rounding decides what it says.
        assert_same(answers(run["checkpoint"], run["lang"], "auto"), wanted, 0.1)


def test_an_export_gives_the_same_outputs(expected):
    assert_same(answers("export", "en", "auto"), expected["export"], 0.05)


def test_the_registry_keeps_its_runs_scores_aliases_and_best(expected):
    registry = Registry()
    assert {run.name for run in registry.runs()} == expected["shown"].keys()
    for name, shown in expected["shown"].items():
        assert is_within(shown, registry.show(name)), name
    for checkpoint, scores in expected["scores"].items():
        assert is_within(scores, registry.show(checkpoint)["scores"]), checkpoint
    assert registry.show("production")["checkpoint"] == expected["shown"]["tagger"]["checkpoint"]
    assert {lang: gecp.best(lang).checkpoint for lang in ("en", "zh")} == expected["best"]


def test_a_finished_run_is_returned_reported_and_trained_on(expected):
    shown = expected["shown"]["csa"]
    run = gecp.resume("csa")
    assert [vars(cycle) for cycle in run.cycles] == shown["cycles"]
    assert "Precision" in gecp.report("csa", "report.html").read_text("utf-8")  # from its dev files
    later = gecp.train(start=run.checkpoint, train="zh.tsv", dev="zh.tsv", settings={"steps": 2})
    assert Checkpoint.open(later.path).manifest.parent == run.checkpoint


def test_a_damaged_snapshot_is_named(expected, tmp_path):
    move_data(tmp_path)
    (snapshot,) = Path("home").glob("runs/*/scratch/tune/snapshot.safetensors")
    snapshot.write_bytes(snapshot.read_bytes()[:-100])
    with pytest.raises(gecp.GecpError, match=r"snapshot\.safetensors is damaged"):
        gecp.resume("interrupted")


def test_an_interrupted_run_resumes_to_the_result_of_a_whole_one(expected, tmp_path, capsys):
    move_data(tmp_path)
    run = gecp.resume("interrupted")
    assert "tune: going on from step 30." in capsys.readouterr().err
    assert_same(answers(run.checkpoint, "zh", "reference"), expected["answers"]["whole"], 0.02)


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_what_is_written_today_has_a_new_format_or_the_same_fields(release, train_dictionary):
    old = json.loads(next(release.glob("home/runs/*/train/gecp.json")).read_bytes())
    new = json.loads((train_dictionary().path / "gecp.json").read_bytes())
    assert new["format"] > old["format"] or new.keys() == old.keys()


@pytest.mark.parametrize(
    ("name", "engine"),
    [("tagger", "reference"), *((n, "auto") for n in LATER)],
)
@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_checkpoint_of_a_later_format_gives_the_same_outputs(folder, name, engine):
    wanted = json.loads((folder / "answers.json").read_bytes())[name]
    assert_same(answers(folder / name, "zh", engine), wanted, 0.05)


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_an_adapter_of_a_later_format_gives_the_same_outputs(folder, monkeypatch):
    monkeypatch.chdir(RELEASES[0])  # Its backbone is the folder `chat`.
    wanted = json.loads((folder / "answers.json").read_bytes())["lora"]
    assert_same(answers(folder / "lora", "en", "reference"), wanted, 1e-3)
