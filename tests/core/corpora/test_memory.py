"""Data in memory gives what its file gives."""

import datasets
import numpy as np
import pandas as pd
import pytest

import gecp
from gecp.plugin import Checkpoint

PAIRS = [("She go home.", "She goes home."), ("We saw two cat.", "We saw two cats.")]
SOURCES, TARGETS = (list(column) for column in zip(*PAIRS, strict=True))
FORMS = {
    "pairs": lambda: PAIRS,
    "lists of references": lambda: [(source, [target]) for source, target in PAIRS],
    "generator": lambda: iter(PAIRS),
    "dictionaries": lambda: [{"src": source, "tgt": target} for source, target in PAIRS],
    "columns": lambda: {"source": SOURCES, "target": TARGETS},
    "frame": lambda: pd.DataFrame(
        {
            "source": SOURCES,
            "references": [np.array([target]) for target in TARGETS],
            "grade": [1.5, np.nan],
            "date": pd.to_datetime(["2020-01-01", None]),
        }
    ),
    "data set": lambda: datasets.Dataset.from_dict({"source": SOURCES, "target": TARGETS}),
    "corpus": lambda: gecp.Corpus.of("own", [gecp.Example("", s, (t,)) for s, t in PAIRS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_rows_in_memory_train_and_score_as_their_file_does(form, write):
    rows, file, outputs = FORMS[form], write("pairs.tsv", PAIRS), [TARGETS[0], SOURCES[1]]
    assert gecp.score(rows(), outputs).counts == gecp.score(file, outputs).counts
    run = gecp.train("en", model="dictionary", train=rows(), dev=rows(), name="rows")
    assert gecp.evaluate(run.checkpoint, rows()).value == 1
    assert gecp.train("en", model="dictionary", train=rows(), dev=rows(), name="rows") == run
    assert gecp.train(recipe=run.path.parent / "repeat.toml").dev.value == 1


def test_a_list_may_hold_files_and_rows_and_gold_edits_are_kept(write, gold):
    dev = gecp.read_corpus(gold(("She go home .", (1, 2, "goes||went", 0))))
    train = [write("first.tsv", PAIRS[:1]), PAIRS[1:]]
    run = gecp.train("en", model="dictionary", train=train, dev=dev)
    assert [result.corrected for result in gecp.load(run.path).correct(SOURCES)] == TARGETS
    assert run.dev.signature == gecp.evaluate(run.checkpoint, dev).signature


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (SOURCES, "Row 1 of the data is a str"),
        ([], "no rows"),
        ({"source": SOURCES, "target": TARGETS[:1]}, "equal length"),
        ([PAIRS[0], ("a", 3)], "line 2: the source and each reference must be strings"),
        (pd.DataFrame({"a": SOURCES, "b": TARGETS}), "its keys are a, b"),
    ],
)
def test_other_rows_are_refused_with_the_cause(rows, message):
    with pytest.raises(gecp.GecpError, match=message):
        gecp.score(rows, TARGETS)


def test_a_column_is_corrected_and_a_whole_frame_is_refused(train_dictionary):
    corrector, frame = gecp.load(train_dictionary().path), pd.DataFrame({"text": SOURCES[:1]})
    assert corrector.correct(frame["text"])[0].corrected == TARGETS[0]
    with pytest.raises(gecp.GecpError, match="one column"):
        corrector.correct(frame)


def test_text_in_memory_stands_for_its_file(train_dictionary, write):
    settings = {"noise.pairs": 1}
    given = train_dictionary(text=pd.Series(TARGETS), clean=TARGETS, settings=settings)
    file = write("clean.txt", "\n".join(TARGETS))
    read = train_dictionary(text=file, clean=file, settings=settings)
    notes = [Checkpoint.open(run.path).manifest.corpora for run in (given, read)]
    assert [note.sentences for note in notes[0]] == [note.sentences for note in notes[1]]
    assert gecp.false_alarms(given.checkpoint, SOURCES).value == 0.5
    with pytest.raises(gecp.GecpError, match="Row 2 of the text is a float"):
        gecp.false_alarms(given.checkpoint, pd.Series(["A", np.nan]))


def test_a_notebook_shows_text_as_text(train_dictionary):
    run = train_dictionary(dev=[("She go <b>home</b>.", "She goes <b>home</b>.")])
    (correction,) = gecp.load(run.path).correct(["She go <b>home</b> & back."])
    assert ">go</del><ins" in correction._repr_html_()
    assert "&lt;b&gt;home&lt;/b&gt; &amp; back." in correction._repr_html_()
    assert "&lt;b&gt;" in run._repr_html_() and ">100.00<" in run.dev._repr_html_()
