"""`gecp table`."""

import csv

import pytest

import gecp
from gecp.evaluation.table import holm
from support.dictionary import Lookup
from support.latex import compiles

WORDS = {"go": "goes", "teh": "the"}


@pytest.fixture
def arguments(train_dictionary, write):
    """Three checkpoints, which know none, one and both of the words, and three corpora."""
    knowledge = [dict([*WORDS.items()][:count]) for count in range(3)]
    runs = [train_dictionary(settings={"dictionary": {"knows": k, "learns": 0}}) for k in knowledge]
    rows = [(f"She go to teh shop {n}.", f"She goes to the shop {n}.") for n in range(30)]
    data = [write(f"set_{n}&.tsv", rows[10 * n : 10 * n + 10]) for n in range(3)]
    return [run.checkpoint for run in runs], data, [x for file in data for x in ("--data", file)]


def test_each_cell_is_decoded_once_and_equals_its_evaluation(cli, arguments, monkeypatch):
    (refs, data, flags), decoded, predict = arguments, [], Lookup.predict
    monkeypatch.setattr(Lookup, "predict", lambda *a: decoded.extend(a[1]) or predict(*a))
    cells = cli("table", *refs, "--baseline", refs[0], *flags, "--json").json
    assert cli("table", *refs, "--baseline", refs[0], *flags, "--json").json == cells
    assert len(decoded) == 3 * 30
    assert [c["value"] for c in cells] == [
        gecp.evaluate(r, d, reuse=False).value for r in refs for d in data
    ]
    assert [cell["p_value"] for cell in cells] == [None] * 3 + [pytest.approx(6 / 1001)] * 6


def test_each_format_keeps_names_as_text(cli, arguments):
    refs, _, flags = arguments

    def printed(format):
        return cli("table", refs[2], "--baseline", refs[0], *flags, "--format", format).out

    assert "100.00* (100.00, 100.00)" in printed("text")
    assert printed("markdown").startswith("| checkpoint | set\\_0&.tsv (m2) |")
    assert "{set\\_0\\&.tsv (m2)}" in printed("latex")
    last = [*csv.DictReader(printed("csv").splitlines())][-1]
    assert (last["checkpoint"], last["value"], last["difference"]) == (refs[2], "1.0", "1.0")


def test_holms_correction_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.external
def test_a_table_with_awkward_names_compiles(arguments, tmp_path):
    refs, data, _ = arguments
    columns = dict(zip(["[a]_b&c%", "#1 ~^$\\{", "é <x>"], data, strict=True))
    (tmp_path / "scores.tex").write_text(gecp.table(refs, columns).to_latex(), "utf-8")
    assert compiles(tmp_path / "scores.tex")


def test_files_of_one_name_in_two_folders_get_a_column_each(cli, arguments, tmp_path):
    (ref, *_), (first, second, _), _ = arguments
    (tmp_path / "other").mkdir()
    twin = second.rename(tmp_path / "other" / first.name)
    cells = cli("table", ref, "--data", first, "--data", twin, "--json").json
    assert [cell["data"] for cell in cells] == [str(first), str(twin)]
