"""The figures of the official scorers."""

import pytest

import gecp

pytestmark = pytest.mark.shared


@pytest.mark.parametrize(
    ("system", "correct", "proposed", "gold", "value"),
    [
        ("camb", 772, 1944, 2565, "37.33"),
        ("pku", 306, 950, 2242, "25.32"),
        ("csa-bart", 1273, 1808, 2727, "63.91"),
        ("csa-gector-xlnet", 1339, 2008, 2753, "62.08"),
    ],
)
def test_m2_gives_the_official_counts(data, system, correct, proposed, gold, value):
    output = data / f"en/outputs/conll14.{system}.txt"
    score = gecp.score(data / "en/conll14/test.m2", output, metric="m2")
    assert score.counts == (correct, proposed - correct, gold - correct)
    assert f"{100 * score.value:.2f}" == value


@pytest.mark.external
@pytest.mark.parametrize(
    ("metric", "counts", "value"),
    [("errant", (1792, 1703, 4740), "43.68"), ("detection", (2872, 987, 5066), "61.44")],
)
def test_errant_gives_the_official_counts(data, metric, counts, value):
    output = data / "en/outputs/wi-dev.small-tagger.txt"
    score = gecp.score(data / "en/wi/dev.m2", output, metric=metric)
    assert (score.counts, f"{100 * score.value:.2f}") == (counts, value)


def test_cherrant_gives_the_official_counts(data):
    output = data / "zh/outputs/nlpcc18.small-tagger.txt"
    score = gecp.score(data / "zh/nlpcc18/test.char.m2", output)
    assert (score.metric, score.counts) == ("cherrant", (396, 793, 3449))
    assert f"{100 * score.value:.2f}" == "23.02"


@pytest.mark.parametrize(
    ("output", "value"),
    [
        ("jfleg/test.src", "40.5430"),
        ("outputs/jfleg.csa-transformer.txt", "62.7625"),
        ("outputs/jfleg.csa-bart.txt", "59.6579"),
        ("outputs/jfleg.csa-gector-xlnet.txt", "60.1365"),
    ],
)
def test_gleu_gives_the_official_score(data, output, value):
    parts = "src", "ref0", "ref1", "ref2", "ref3"
    gold = ",".join(str(data / f"en/jfleg/test.{part}") for part in parts)
    assert f"{100 * gecp.score(gold, data / 'en' / output, metric='gleu').value:.4f}" == value


@pytest.mark.parametrize(
    ("output", "value"), [("jfleg/test.src", "68.7061"), ("outputs/jfleg.csa-bart.txt", "85.8669")]
)
def test_green_gives_the_score_of_gec_metrics(data, output, value):
    parts = "src", "ref0", "ref1", "ref2", "ref3"
    gold = ",".join(str(data / f"en/jfleg/test.{part}") for part in parts)
    assert f"{100 * gecp.score(gold, data / 'en' / output, metric='green').value:.4f}" == value


def test_the_output_that_stalls_the_official_scorer_has_its_published_score(data):
    output = data / "en/outputs/conll14.csa-transformer.txt"
    assert f"{100 * gecp.score(data / 'en/conll14/test.m2', output).value:.1f}" == "64.3"


@pytest.mark.external
def test_word_level_nlpcc_segments_raw_output_with_pkuseg(data):
    gold = gecp.read_corpus(data / "zh/nlpcc18/test.word.m2")
    unchanged = gecp.score(gold, data / "zh/nlpcc18/test.src", metric="m2")
    perfect = gecp.score(gold, [e.references[0].replace(" ", "") for e in gold], metric="m2")
    assert unchanged.counts.tp + unchanged.counts.fp <= 5
    assert perfect.value > 0.97  # the rest is edits that MaxMatch cannot find
    assert perfect.signature.endswith("tok:gold+pkuseg")
