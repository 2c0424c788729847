"""False alarms: measuring them, and choosing a threshold within a limit on them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.plugin import TokenEdit
from gecp.training.threshold import tune_threshold
from support.dictionary import Lookup

CONFIDENCES = {"aa": 0.33, "bb": 0.57, "cc": 0.86}
PAIRS = [(f"{word} .", f"{word}x .") for word in CONFIDENCES]
CLEAN = "An aa here.\nA bb here.\n" + "".join(f"It is day {n}.\n" for n in range(8))


@pytest.fixture
def train(write, monkeypatch):
    def predict(self, sentences, threshold):
        return [
            [
                TokenEdit(i, i + 1, (self.table[word],), "R", CONFIDENCES[word])
                for i, word in enumerate(sentence.words)
                if word in self.table and threshold <= CONFIDENCES[word]
            ]
            for sentence in sentences
        ]

    monkeypatch.setattr(Lookup, "predict", predict)
    pairs = write("pairs.tsv", PAIRS)
    return "train", "--lang", "en", "--model", "dictionary", "--train", pairs, "--dev", pairs


@pytest.mark.parametrize(
    ("limit", "threshold", "share", "hits"),
    [("1", 0.3, 0.2, 3), ("10%", 0.34, 0.1, 2), ("0.05", 0.58, 0, 1), (None, 0.58, 0, 1)],
)
def test_the_threshold_is_the_best_within_the_limit(
    train, cli, write, limit, threshold, share, hits
):
    flags = ("--max-false-alarms", limit) if limit else ()
    run = cli(*train, "--clean", write("clean.txt", CLEAN), *flags, "--json").json
    assert (run["false_alarms"]["value"], run["dev"]["tp"]) == (share, hits)
    assert gecp.load(run["path"]).threshold == threshold
    assert gecp.resume(run["run"]).false_alarms.value == share
    scores = cli("registry", "show", run["checkpoint"], "--json").json["scores"]
    assert [(s["data"], s["value"]) for s in scores if s["role"] == "clean"] == [
        ("clean.txt", share)
    ]


def test_a_run_without_clean_text_counts_on_the_references_of_dev(train, cli):
    assert "false alarms  0.0% of the clean sentences are changed" in cli(*train).out


def test_a_limit_that_cannot_be_kept_is_reported(train, cli, write, monkeypatch):
    monkeypatch.setitem(CONFIDENCES, "bb", 1.0)
    result = cli(*train, "--clean", write("clean.txt", CLEAN))
    assert "No threshold keeps the false alarms on clean.txt within 5.0%" in result.err


@pytest.mark.parametrize("limit", ["5", "few", "-1%", "120%"])
def test_a_limit_that_is_no_share_is_refused(train, cli, limit):
    result = cli(*train, "--max-false-alarms", limit)
    assert (result.status, "max_false_alarms" in result.err) == (2, True)


def test_evaluate_reports_the_share_and_ranks_nothing_by_it(train, cli, write):
    checkpoint, clean = cli(*train, "--json").json["checkpoint"], write("clean.txt", CLEAN)
    assert "20.0% of the clean sentences" in cli("evaluate", checkpoint, "--clean", clean).out
    flags = "--clean", clean, "--data", train[-1], "--threshold", 0.5, "--json"
    result = cli("evaluate", checkpoint, *flags).json
    assert (result["false_alarms"]["value"], result["tp"]) == (0.1, 2)
    assert gecp.false_alarms(checkpoint, clean, threshold=0.9).value == 0
    with pytest.raises(gecp.GecpError):
        gecp.best("en", metric="false-alarms")
    assert "--data" in cli("evaluate", checkpoint).err
    assert cli("evaluate", checkpoint, "--clean", write("empty.txt", "\n")).status == 2


@given(st.integers(5, 99), st.integers(5, 99), st.integers(5, 99))
def test_the_search_ends_near_the_peak_and_never_below_the_lowest(peak, start, lowest):
    found = tune_threshold(lambda t: 2 - abs(t - peak / 100), start / 100, lowest / 100)
    assert found >= lowest / 100
    assert found == pytest.approx(max(peak, lowest) / 100, abs=0.0101)
