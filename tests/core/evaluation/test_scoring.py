"""`gecp score` and `gecp compare`: files, views and significance."""

import io
import sys

import pytest

import gecp
from gecp.corpora.reading import read_text
from gecp.plugin import Toolkit

BLOCKS = [
    ("He go to school in bus .", (1, 2, "goes", 0, "SVA"), (4, 5, "by", 0, "Prep")),
    ("They likes it .", (1, 2, "like", 0, "SVA")),
    ("All is well .",),
]
OUTPUT = "He goes to school in bus .\nThey liked it .\nAll is good .\n"


@pytest.fixture
def score(cli, gold, write):
    return lambda *flags: cli(
        "score", "--gold", gold(*BLOCKS), "--hyp", write("out", OUTPUT), *flags
    )


def test_counts_by_type_add_up_to_the_score(score):
    result = score("--by-type", "--json").json
    counts = {kind: (c["tp"], c["fp"], c["fn"]) for kind, c in result["by_type"].items()}
    assert counts == {"SVA": (1, 1, 1), "Prep": (0, 0, 1), "R:OTHER": (0, 1, 0)}
    assert (result["tp"], result["fp"], result["fn"]) == (1, 2, 2)
    assert "SVA 50.00 50.00 50.00 1 1 1" in " ".join(score("--by-type").out.split())


def test_each_sentence_shows_its_hits_false_alarms_and_misses(score):
    first, second, _ = score("--sentences", "--json").json["sentences"]
    found = [(v["outcome"], v["original"], v["correction"]) for v in first["verdicts"]]
    assert found == [("tp", "go", "goes"), ("fn", "in", "by")]
    assert second["hypothesis"] == "They liked it ."
    assert "false alarm 1:2 [likes] -> [liked] SVA" in " ".join(score("--sentences").out.split())


def test_gleu_has_no_counts_and_no_types(score):
    assert "tp" not in score("--metric", "gleu", "--json").json
    assert "counts no edits" in score("--metric", "gleu", "--by-type").err


def test_several_files_and_standard_input(score, monkeypatch):
    saved = ("\ufeff" + OUTPUT.replace("\n", "\r\n") + "\r\n").encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved)))
    first, second = score("--hyp", "-", "--json").json
    assert second == first | {"hyp": "-"}


@pytest.fixture
def sentences(write):
    """A gold file of 100 different sentences that each lack a word, and its two sides."""
    text = read_text(Toolkit.create("en").language.starter / "text.txt")
    clean = [e.source for e in text if " the " in e.source][:100]
    noisy = [sentence.replace(" the ", " ", 1) for sentence in clean]
    return write("gold.tsv", list(zip(noisy, clean, strict=True))), noisy, clean


@pytest.mark.parametrize(
    ("disorder", "message"),
    [
        (lambda lines: lines[:40] + lines[41:], "has 99 lines.* 100 sentences.* at line 41"),
        (lambda lines: [*lines[:40], "An extra line.", *lines[40:]], "101 lines.* at line 4[12]"),
        (lambda lines: lines[:90], "has 90 lines.* at line 91"),
        (lambda lines: [*lines[:40], *lines[41:], "Last."], "line 41: this is no correction"),
        (lambda lines: [*lines[:7], lines[8], lines[7], *lines[9:]], "line 8: this is no"),
        (lambda lines: lines[:50] + ["Qwyx zzk 12345."] * 50, "line 51: this is no"),
        (lambda lines: [lines[0] * 1000, *lines[1:]], "line 1: it is over 10,000 characters"),
    ],
)
def test_output_that_does_not_match_names_its_first_bad_line(sentences, disorder, message):
    path, _, clean = sentences
    with pytest.raises(gecp.GecpError, match=message):
        gecp.score(path, disorder(clean))


def test_the_interval_holds_the_score_and_is_seeded(sentences):
    path, noisy, clean = sentences
    (half,) = gecp.analyze(path, clean[:50] + noisy[50:])
    low, high = half.interval(200)
    assert 0.7 < low < half.score.value < high < 0.92
    assert half.interval(200) == (low, high) != half.interval(200, seed=1)


@pytest.mark.parametrize("metric", ["m2", "gleu"])
def test_compare_tells_a_real_difference_from_chance(sentences, cli, write, metric):
    path, noisy, clean = sentences

    def compare(first, second):
        files = "--hyp", write("a", "\n".join(first)), "--hyp", write("b", "\n".join(second))
        flags = "--metric", metric, "--resamples", 199, "--json"
        return cli("compare", "--gold", path, *files, *flags).json

    early, late = clean[:50] + noisy[50:], noisy[:50] + clean[50:]
    real, chance, same = compare(clean, early), compare(early, late), compare(early, early)
    assert 0 < real["interval"][0] < real["difference"] < real["interval"][1]
    assert real["p_value"] == 1 / 200
    assert chance["interval"][0] < 0 < chance["interval"][1]
    assert chance["p_value"] > 0.05
    assert (same["difference"], same["p_value"]) == (0, 1)
