"""A student learns from a teacher's corrections of unlabelled text."""

from pathlib import Path

import pytest

import gecp
from gecp.plugin import Checkpoint
from gecp_registry import Registry
from support.dictionary import Dictionary, read_state

TEXT = "I like teh sea.\nThe sea is wide.\n"
TAUGHT = [["I like teh sea.", "I like the sea."], ["The sea is wide.", "The sea is wide."]]


@pytest.fixture
def teacher(train_dictionary):
    table = {"dictionary.knows": {"teh": "the"}, "dictionary.learns": 0}
    return train_dictionary(settings=table | {"licence": "CC-BY-NC-4.0"}).checkpoint


@pytest.fixture
def lesson(teacher, write):
    return {"teacher": teacher, "unlabelled": write("essays.txt", TEXT)}


def test_the_teachers_corrections_come_before_the_real_pairs(train_dictionary, lesson):
    run = train_dictionary(**lesson)
    stages = read_state(run.path)["stages"]
    assert (list(stages), stages["pretrain"]) == (["pretrain", "train"], TAUGHT)
    assert (
        gecp.load(run.path).correct(["She go past teh sea."])[0].corrected
        == "She goes past the sea."
    )


def test_without_pairs_the_student_inherits_the_teachers_corpora(cli, lesson, pairs):
    flags = [part for key, value in lesson.items() for part in (f"--{key}", value)]
    result = cli("train", "--lang=en", "--model=dictionary", "--dev", pairs["en"], *flags, "--json")
    student = Checkpoint.open(Path(result.json["path"]))
    assert read_state(student.path)["stages"] == {"train": TAUGHT}
    notes = {note.name: note.licence for note in student.manifest.corpora}
    assert notes == {"essays.txt": "unknown", "en.tsv": "CC-BY-NC-4.0"}
    assert "also occur in en.tsv" in result.err  # The teacher has trained on the dev set.


def test_a_resumed_run_keeps_its_teacher_and_asks_it_once(
    train_dictionary, lesson, teacher, monkeypatch
):
    lesson["teacher"] = "best"
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Dictionary, "fit", lambda *_: 1 / 0)
        train_dictionary(name="student", **lesson)
    monkeypatch.setattr("gecp.training.context.correct_examples", None)
    run = train_dictionary(name="student", **lesson)
    assert read_state(run.path)["stages"]["pretrain"] == TAUGHT
    assert Registry().show(run.id)["settings"]["teacher"] == teacher


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_text_may_be_saved_as_on_windows(train_dictionary, teacher, write, encoding):
    text = write("essays.txt", f"{TEXT}\n".replace("\n", "\r\n").encode(encoding))
    run = train_dictionary(teacher=teacher, unlabelled=text)
    assert read_state(run.path)["stages"]["pretrain"] == TAUGHT


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"teacher": None}, "together"),
        ({"unlabelled": ()}, "together"),
        ({"train": (), "dev": None}, "Add --dev"),
        ({"train": (), "method": "csa"}, "--method supervised first"),
        ({"settings": {"reverse": True}}, "must correct"),
        ({"lang": "zh"}, "zh"),
    ],
)
def test_a_lesson_that_cannot_work_is_refused(train_dictionary, lesson, changes, message):
    with pytest.raises(gecp.GecpError, match=message):
        train_dictionary(**lesson | changes)


def test_a_teacher_that_changes_nothing_is_reported(train_dictionary, teacher, write):
    with pytest.raises(gecp.GecpError, match="nothing to teach"):
        train_dictionary(teacher=teacher, unlabelled=write("right.txt", "The sea is wide.\n"))
