"""A run's report."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.evaluation.pages import charts
from gecp_registry import Registry
from support.dictionary import Dictionary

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


def test_a_report_trains_no_model(run, cli, tmp_path, pairs, monkeypatch):
    attacks = {"synonym": {}, "backtranslation": {}}
    monkeypatch.setattr("gecp_en.language.English.attacks", attacks)
    monkeypatch.setattr("gecp.evaluation.attacks.api.FIXED_COUNTS", ())
    before = Registry().runs()
    result = cli("report", run.id, "--out", tmp_path / "r.html", "--data", pairs["en"])
    assert "Leaving out the attack backtranslation" in result.err and Registry().runs() == before
    assert "en.tsv synonym" in Page(tmp_path / "r.html").text


def test_the_robustness_of_a_run_tests_its_cycles(run, cli, write, train_dictionary):
    data = write(
        "test.tsv", [(f"bb is a big house {n}.", f"bbb is a big house {n}.") for n in range(30)]
    )
    flags = "--data", data, "--attack", "synonym"
    base, result = cli("robustness", run.id, *flags, "--json").json
    assert [base["checkpoint"], result["checkpoint"]] == [c.checkpoint for c in run.cycles]
    assert result["gains"]["clean"]["difference"] == result["clean"] - base["clean"] == 1
    assert result["gains"]["paper"]["difference"] == result["paper_average"] - base["paper_average"]
    printed = cli("robustness", "<script>", *flags).out
    assert re.search(r"threshold +paper +reprojected", printed) and "they helped" in printed
    assert "has no cycles" in cli("robustness", train_dictionary().id, *flags).err


def test_the_report_of_an_improved_run_marks_its_result(train_dictionary, tmp_path):
    run = train_dictionary(method="csa", settings={"dictionary.learns": 1, "csa.cycles": 2})
    page = gecp.report(run.id, tmp_path / "r.html").read_text("utf-8")
    (cycle,) = (c for c in run.cycles if c.checkpoint == run.checkpoint)
    gain = f"{100 * (cycle.value - run.cycles[0].value):+.2f}"
    assert cycle.value > run.cycles[0].value and "no result" not in page
    assert re.search(rf'<tr class="chosen"><td>{cycle.cycle}<.*<td>{re.escape(gain)}</tr>', page)


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (KeyboardInterrupt(), "was interrupted"),
        (ValueError("<b>No memory"), "error was: <b>No memory"),
    ],
)
def test_an_unfinished_run_has_no_result(train_dictionary, tmp_path, monkeypatch, error, shown):
    fit = Dictionary.fit

    def failing(self, job):
        if job.name.startswith("cycle-2"):
            raise error
        return fit(self, job)

    monkeypatch.setattr(Dictionary, "fit", failing)
    with pytest.raises(type(error)):
        train_dictionary(
            method="csa", name="cut", settings={"dictionary.learns": 1, "csa.cycles": 3}
        )
    page = gecp.report("cut", tmp_path / "r.html")
    assert 'class="chosen"' not in page.read_text("utf-8")
    assert all(text in Page(page).text for text in (shown, "no result", "from cycle 0 to cycle 1"))
