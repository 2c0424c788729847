"""What changed between two systems, lists of errors, and limits on the types of edits."""

import csv

import pytest

import gecp
from gecp_registry import Registry
from support.dictionary import Lookup

ROWS = [
    ("She go home.", "She goes home."),
    ("=We saw the cat.", "=We saw the cat."),
    ("It is late.", "It is late."),
]
TEXT = "She go to the shop."


@pytest.fixture
def models(train_dictionary, monkeypatch):
    """The first corrects `go` and wrongly deletes `the`. The second does nothing."""
    monkeypatch.setattr("support.dictionary.TYPE", "")  # The aligner types their edits.
    tables = {"go": "goes", "the": ""}, {}
    settings = ({"dictionary": {"knows": table, "learns": 0}} for table in tables)
    return [train_dictionary(settings=own).checkpoint for own in settings]


@pytest.fixture
def data(write):
    return write("test.tsv", ROWS)


def test_checkpoints_compare_as_their_outputs_do(cli, models, data, tmp_path):
    files = [tmp_path / f"{model}.txt" for model in models]
    for model, file in zip(models, files, strict=True):
        result = cli("evaluate", model, "--data", data, "--out", file, "--json").json
        assert result["checkpoint"] == model
    direct = cli("compare", *models, "--data", data, "--sentences", "--json").json
    flags = "--hyp", files[0], "--hyp", files[1]
    assert cli("compare", "--gold", data, *flags, "--sentences", "--json").json == direct
    found = [(own["reference"], own["gain"]) for own in direct["sentences"]]
    assert found == [("She goes home.", 1), ("=We saw the cat.", -1)]
    printed = cli("compare", *models, "--data", data, "--type", "DET").out
    assert "A is worse (U:DET)" in printed and "She go" not in printed


def test_a_false_alarm_has_a_type_and_the_list_can_be_filtered(cli, models, data, tmp_path):
    command, file = ("evaluate", models[0], "--data", data), tmp_path / "errors.csv"
    assert cli(*command, "--by-type", "--json").json["by_type"]["U:DET"]["precision"] == 0
    printed = cli(*command, "--outcome", "hit").out
    assert "She go" in printed and "cat" not in printed
    assert "cat" not in cli(*command, "--outcome", "false-alarm", "--errors", file).out
    [row] = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert (row["type"], row["original"], row["source"]) == ("U:DET", "the", "'=We saw the cat.")
    assert "is an input" in cli(*command, "--out", data).err


@pytest.mark.parametrize(
    ("limits", "corrected"),
    [
        ({}, "She goes to shop."),
        ({"ignore_types": ["DET"]}, "She goes to the shop."),
        ({"ignore_types": ["U:DET"]}, "She goes to the shop."),
        ({"ignore_types": ["R", "M:DET"]}, "She go to shop."),
        ({"type_thresholds": {"DET": 0.8}}, "She goes to shop."),
        ({"type_thresholds": {"DET": 0.81}}, "She goes to the shop."),
        ({"caution": 100}, TEXT),
    ],
)
def test_limits_hold_back_edits_whether_or_not_types_are_asked_for(models, limits, corrected):
    corrector = gecp.load(models[0], **limits)
    assert [corrector.correct([TEXT], typed=t)[0].corrected for t in (True, False)] == [
        corrected
    ] * 2


def test_a_score_under_limits_is_recorded_with_them(cli, models, data, write):
    flags = "--ignore-type", "DET", "--type-threshold", "R=0.5", "--caution", 1.5
    clean = write("clean.txt", "We saw the cat.\n")
    result = cli("evaluate", models[0], "--data", data, "--clean", clean, *flags, "--json").json
    assert (result["value"], result["false_alarms"]["value"]) == (1, 0)
    assert "DET=off, R=0.5" in str(Registry().show(models[0]))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--ignore-type", "PUNC"], "Did you mean 'PUNCT'"),
        (["--type-threshold", "DET=2"], "from 0 to 1"),
        (["--type-threshold", "DET"], "TYPE=P"),
    ],
)
def test_a_wrong_limit_is_refused(cli, models, write, flags, message):
    assert message in cli("correct", write("a.txt", TEXT), "--checkpoint", models[0], *flags).err


def test_green_counts_what_is_kept_deleted_and_inserted():
    gold = [("a b c d e", "a b c d f")]
    assert gecp.score(gold, ["a b c d f"], metric="green", lang="en").value == 1
    # Of each order, the copy keeps all n-grams but the last, which it should have exchanged.
    recall = (4 / 6 * 3 / 5 * 2 / 4 * 1 / 3) ** 0.25
    copied = gecp.score(gold, ["a b c d e"], metric="green", lang="en").value
    assert copied == pytest.approx(5 * recall / (4 + recall))


def test_the_list_of_errors_is_one_page(cli, models, write, tmp_path):
    data, page = write("t.tsv", [("<b>the</b> the cat.",) * 2, ROWS[0]]), tmp_path / "errors.html"
    assert not cli(
        "evaluate", models[0], "--data", data, "--outcome", "hit", "--errors", page
    ).status
    assert "<ins>goes</ins>" in page.read_text("utf-8") and "cat" not in page.read_text("utf-8")
    assert not cli("evaluate", models[0], "--data", data, "--errors", page).status
    assert "&lt;b&gt;the&lt;/b&gt; the cat." in page.read_text("utf-8")


def test_a_sweep_equals_evaluations_at_its_thresholds_and_records_none(cli, models, data, tmp_path):
    page = tmp_path / "sweep.html"
    points = cli("evaluate", models[0], "--data", data, "--sweep", page, "--json").json["sweep"]
    assert len([s for s in Registry().show(models[0])["scores"] if s["data"] == "test.tsv"]) == 1
    for point in points:
        score = gecp.evaluate(models[0], data, threshold=point["threshold"], reuse=False)
        assert point["value"] == score.value
        assert point["changed"] == (1 / 3 if point["threshold"] <= 0.8 else 0)
    assert page.read_text("utf-8").count("<figure>") == 2
    assert (
        "must end in .html" in cli("evaluate", "x", "--data", data, "--sweep", tmp_path / "a").err
    )


def test_an_output_is_reused_until_the_text_the_settings_or_the_code_change(models, monkeypatch):
    calls, predict = [], Lookup.predict
    monkeypatch.setattr(Lookup, "predict", lambda *given: calls.append(1) or predict(*given))

    def decodes(rows=ROWS, **how):
        calls.clear()
        gecp.evaluate(models[0], rows, **how)
        return bool(calls)

    assert [decodes(), decodes(), decodes(metric="gleu"), decodes(reuse=False)] == [1, 0, 0, 1]
    assert decodes(ROWS[:2]) and decodes(threshold=0.9) and decodes(ignore_types=iter(["DET"]))
    assert not decodes(ignore_types=["DET"])
    monkeypatch.setattr("gecp.evaluation.outputs.code_revision", lambda: "later")
    assert decodes()


def test_limits_add_up_and_leave_the_first_corrector_alone(models):
    corrector = gecp.load(models[0])
    both = corrector.limited(ignore_types=["DET"]).limited(type_thresholds={"DET": 0, "R": 0.9})
    outputs = [each.correct([TEXT])[0].corrected for each in (both, corrector)]
    assert outputs == [TEXT, "She goes to shop."]


def test_a_reference_free_metric_scores_bare_sources(cli, write, monkeypatch):
    class Changed:
        reference_free = True

        def __init__(self, gold, toolkit):
            self.gold = gold

        def measure(self, outputs):
            return [e.source != output for e, output in zip(self.gold, outputs, strict=True)]

        def aggregate(self, statistics):
            return gecp.Score("changed", sum(statistics) / len(statistics), None, "changed")

    monkeypatch.setattr("gecp_metrics.scribendi.Scribendi", Changed)
    source, output = write("a.txt", "He go.\nWe go.\n"), write("b.txt", "He goes.\nWe go.\n")
    command = "score", "--source", source, "--hyp", output, "--lang", "en"
    assert cli(*command, "--metric", "scribendi", "--json").json["value"] == 0.5
    assert "no references, which m2 needs" in cli(*command).err


@pytest.mark.external
def test_scribendi_counts_fluent_edits_for_and_others_against():
    source = "She go to school every day."
    outputs = {"She goes to school every day.": 1, source: 0, "She go to every school day day.": -1}
    outputs |= {"It is a very nice morning.": -1}
    for output, value in outputs.items():
        assert gecp.score([(source, None)], [output], metric="scribendi", lang="en").value == value
