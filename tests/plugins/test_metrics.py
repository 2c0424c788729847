"""ERRANT, detection and GLEU on worked examples, and what holds for every metric."""

from math import exp, log

import pytest

import gecp

METRICS = [
    *[(metric, "en") for metric in ("m2", "gleu")],
    *[(metric, "zh") for metric in ("m2", "gleu", "cherrant", "detection")],
    *[pytest.param(metric, "en", marks=pytest.mark.external) for metric in ("errant", "detection")],
]


@pytest.mark.parametrize(("metric", "lang"), METRICS)
def test_the_references_are_perfect_and_the_sources_are_not(pairs, metric, lang):
    gold = gecp.read_corpus(pairs[lang])
    outputs = [e.references[0] for e in gold], [e.source for e in gold]
    perfect, unchanged = (found.score for found in gecp.analyze(gold, *outputs, metric=metric))
    assert (perfect.metric, perfect.value) == (metric, 1)
    assert unchanged.value < 0.5
    assert perfect.signature.startswith(f"{metric}|")


@pytest.mark.parametrize(("metric", "lang"), METRICS)
def test_looping_and_empty_output_get_a_score(pairs, metric, lang):
    gold = gecp.read_corpus(pairs[lang])
    output = [example.references[0] for example in gold]
    output[0] += " and so on ," * 250 if lang == "en" else "等等，" * 333
    output[1] = ""
    assert 0 < gecp.score(gold, output, metric=metric).value < 1


def test_the_default_metric_follows_the_language(pairs):
    for lang, metric in ("en", "m2"), ("zh", "cherrant"):
        gold = gecp.read_corpus(pairs[lang])
        assert gecp.score(gold, [example.source for example in gold]).metric == metric
    with pytest.raises(gecp.GecpError, match="Unknown zh metric 'errant'"):
        gecp.score(gold, [], metric="errant")


def test_an_unknown_correction_counts_for_detection_only(gold):
    path = gold(
        ("He go to home now .", (1, 2, "goes", 0), (2, 4, "to home", 0, "UNK"), (5, 5, "!", 0))
    )
    output, how = ["He went to home now ."], {"aligner": "english"}
    assert gecp.score(path, output, metric="errant", **how).counts == (0, 1, 2)
    assert gecp.score(path, output, metric="detection", **how).counts == (1, 0, 3)


def test_gleu_takes_away_what_the_output_should_have_changed(write):
    gold = write("gold.tsv", [("a b c d e f g x .", "a b c d e f g y .")])
    # For n = 1 to 4: n-grams shared with the reference, less those that hold x, over all.
    expected = exp(sum(map(log, (7 / 9, 4 / 8, 3 / 7, 2 / 6))) / 4)
    assert gecp.score(gold, ["a b c d e f g x ."], metric="gleu").value == pytest.approx(expected)
