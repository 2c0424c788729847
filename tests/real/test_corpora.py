"""Public corpora read as their documentation counts them."""

import pytest

import gecp

pytestmark = pytest.mark.shared


@pytest.mark.parametrize(
    ("name", "sentences", "tokenized"),
    [
        ("en/wi/dev.m2", 3396, True),
        ("en/fce/train.tsv", 28_572, True),
        ("en/conll14/test.m2", 1312, True),
        ("en/jfleg/test.src,en/jfleg/test.ref0,en/jfleg/test.ref1", 747, True),
        ("zh/train/cged.tsv", 5155, False),
        ("zh/train/native.tsv", 7827, False),
        ("zh/nlpcc18/test.char.m2", 2000, True),
        ("uk/test.m2", 2696 + 166, True),
    ],
)
def test_a_public_corpus_has_its_documented_size(data, name, sentences, tokenized):
    stats = gecp.read_corpus(",".join(str(data / part) for part in name.split(","))).stats
    assert (stats.sentences, stats.tokenized) == (sentences, tokenized)
