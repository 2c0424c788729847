"""A run's report."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.training.reports import charts
from gecp_registry import Registry

ROWS = [
    ("aa <script>x</script> .", "aaa <script>x</script> ."),
    ("bb .", "bbb ."),
    ("bb cc .", "bb cc ."),
    ("dd dd .", "dd ."),
    ("ee .", "ee ff ."),
]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.text += " "
        self.addresses += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def run(train_dictionary, write):
    """The base learns `aa`. The cycle learns `bb`, which fixes a sentence and breaks another."""
    base = train_dictionary(train=write("base.tsv", [("aa .", "aaa .")]))
    data = {"train": write("train.tsv", ROWS[:2]), "dev": write("dev.tsv", ROWS)}
    settings = {"csa.cycles": 1, "csa.select": "last"}
    return train_dictionary(
        method="csa", start=base.checkpoint, name="<script>", settings=settings, **data
    )


def test_the_page_stands_alone_and_needs_no_model_or_corpus(run, cli, tmp_path):
    Registry().gc(beaten=True)
    assert not run.path.exists()
    (tmp_path / "dev.tsv").unlink()
    assert cli("report", "<script>", "--out", tmp_path / "r.html").out == f"{tmp_path / 'r.html'}\n"
    page = Page(tmp_path / "r.html")
    assert (page.addresses, page.tags & {"script", "link", "img"}) == ([], set())
    assert "Run <script>" in page.text
    # By cycle: missing, replaced and unnecessary, each with precision and recall.
    assert "0 – 0.0 100.0 50.0 – 0.0 1 – 0.0 66.7 100.0 – 0.0" in page.text
    assert re.search(
        r"Fixed: 1 before bb \. after bb bbb \..*Broken: 1 before bb cc \. after", page.text
    )
    assert "Not measured" in page.text


def test_robustness_stands_before_and_after(run, tmp_path, pairs):
    gecp.robustness([run.cycles[0].checkpoint, run.checkpoint], pairs["en"], attacks=["synonym"])
    text = Page(gecp.report(run.id, tmp_path / "r.html")).text
    for name in ("clean", "synonym", "average, paper", "average, reprojected"):
        assert re.search(rf"en\.tsv {name} \d+\.\d\d \d+\.\d\d \+0\.00", text)


def test_a_supervised_run_has_its_loss_curve(backbone, pairs, tmp_path):
    data, settings = pairs["en"], {"steps": 20, "threshold": 0.5}
    run = gecp.train("en", backbone=backbone, train=data, dev=data, settings=settings)
    assert len(Registry().show(run.id)["stages"]["train"]["losses"]) == 4
    page = Page(gecp.report(run.id, tmp_path / "r.html"))
    assert "Training loss" in page.text
    assert "polyline" in page.tags
    with pytest.raises(gecp.GecpError, match="must end in"):
        gecp.report(run.id, data)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.floats(0, 10**6)), min_size=1), st.booleans())
def test_every_point_lies_inside_its_chart(points, from_zero):
    chart = charts.chart("", "", {"": [points]}, from_zero)
    for x, y, _ in chart.lines[0].stretches[0]:
        assert charts.LEFT <= x <= charts.RIGHT
        assert charts.TOP <= y <= charts.BOTTOM
    assert 2 <= len(chart.y_ticks) <= 8
