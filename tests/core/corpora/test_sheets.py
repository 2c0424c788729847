"""Workbooks and Parquet files give what the same table gives as CSV."""

import gc
import tempfile

import openpyxl
import pandas as pd
import pytest

import gecp

ROWS = [(7, 'He say "hi", then\ngo.', 'He says "hi", then\ngoes.'), (8, "我门去。", "我们去。")]
FRAME = pd.DataFrame([*ROWS, (9, "1990", None)], columns=["id", "Source", "Target"])


def texts(file, **how):
    return [(e.id, e.source, e.references) for e in gecp.read_corpus(file, **how)]


@pytest.mark.parametrize("kind", ["xlsx", "parquet"])
def test_a_sheet_equals_its_csv_and_leaves_no_copy(kind, tmp_path, monkeypatch):
    FRAME.to_csv(tmp_path / "pairs.csv", index=False)
    {"xlsx": FRAME.to_excel, "parquet": FRAME.to_parquet}[kind](tmp_path / f"p.{kind}", index=False)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert texts(tmp_path / f"p.{kind}") == texts(tmp_path / "pairs.csv")
    swapped = texts(tmp_path / f"p.{kind}", source_column=3, reference_columns=["Source"])
    assert swapped[1][1:] == ("我们去。", ("我门去。",))
    gc.collect()
    assert not list(scratch.iterdir())


def test_parquet_may_hold_lists_of_references(tmp_path):
    frame = pd.DataFrame({"source": ["He go."], "references": [["He goes.", "He went."]]})
    frame.to_parquet(tmp_path / "pairs.parquet")
    assert texts(tmp_path / "pairs.parquet")[0][2] == ("He goes.", "He went.")


def test_a_workbook_may_have_a_title_and_names_the_sheets_that_are_not_read(cli, tmp_path):
    book = openpyxl.Workbook()
    pairs = book.create_sheet("May")
    for row in [("Export",), (), ("id", "source", "target"), *ROWS]:
        pairs.append(row)
    book.create_sheet("June").append(("a", "b"))
    book.save(tmp_path / "export.xlsx")
    result = cli("data", "stats", tmp_path / "export.xlsx", "--json")
    assert result.json["sentences"] == 2 and "only the sheet 'May', and not 'June'" in result.err


@pytest.mark.parametrize("name", ["pairs.xlsx", "pairs.xls", "pairs.parquet"])
@pytest.mark.parametrize("content", [b"", b"PK\3\4\0\0", b"PAR1\0\0"])
def test_a_damaged_file_is_refused_by_name(write, name, content):
    with pytest.raises(gecp.GecpError, match=name):
        gecp.read_corpus(write(name, content))


def test_text_under_a_workbooks_name_is_read_as_text(write):
    """Some programs export tab-separated text as .xls."""
    assert texts(write("pairs.xls", [("He go.", "He goes.")]))[0][2] == ("He goes.",)
