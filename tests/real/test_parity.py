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
def test_m2(data, system, correct, proposed, gold, value):
    output = data / f"en/outputs/conll14.{system}.txt"
    score = gecp.score(data / "en/conll14/test.m2", output, metric="m2")
    assert score.counts == (correct, proposed - correct, gold - correct)
    assert f"{100 * score.value:.2f}" == value
