"""`gecp correct --column`."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gecp.correction.documents.columns import cell_edits, find_cells
from gecp.text.edits import apply

TEXT = st.text('a ,;"\n\\{:é', max_size=6)
ROWS = st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=4)


def with_suffix(table, suffix, added):
    cells = find_cells(table, suffix, "text")
    return apply(table, cell_edits(cells, [cell.text + added for cell in cells]))


@given(ROWS, st.sampled_from(",;"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_a_csv_reader_sees_only_the_column_change(rows, delimiter, quoting):
    csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(
        [("a", "text", "b"), *rows]
    )
    output = io.StringIO(with_suffix(file.getvalue(), ".csv", ',;"'), newline="")
    wanted = [[a, f'{text},;"', b] for a, text, b in rows]
    assert list(csv.reader(output, delimiter=delimiter))[1:] == wanted


@given(ROWS, st.booleans())
def test_only_the_top_level_key_of_json_lines_changes(rows, escaped):
    records = [{"a": {"text": a}, "n": 1, "text": text, "b": ["text", b]} for a, text, b in rows]
    table = "\n".join(json.dumps(record, ensure_ascii=escaped) for record in records)
    found = [*map(json.loads, with_suffix(table, ".jsonl", '"').split("\n"))]
    assert found == [record | {"text": record["text"] + '"'} for record in records]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "table"),
    [
        (
            "a.csv",
            'Export, May\r\nid;note;TEXT\r\n007;"She go";"She {}\nhome."\r\n\r\n8;café;\r\n9',
        ),
        ("a.tsv", 'text\tnote\n"She {} home," I said.\tShe go\n'),
        ("a.jsonl", '{{"n":1.50,  "text" : "She {} home.", "note":"She go"}}\n{{"text":null}}\n'),
    ],
)
def test_every_other_byte_stays(cli, write, train_dictionary, tmp_path, name, table, encoding):
    train_dictionary()
    source, out = write(name, table.format("go").encode(encoding)), tmp_path / "out"
    assert cli("correct", source, "--column", "text", "--out", out).status == 0
    assert out.read_bytes() == table.format("goes").encode(encoding)
    assert cli("correct", source, "--column", "text", "--in-place").status == 0
    assert source.read_bytes() == out.read_bytes()


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("a.csv", "id,texts\n1,a\n", "Did you mean 'texts'"),
        ("a.csv", "", "is empty"),
        ("a.csv", 'id,text\n1,"a\n', "Line 2 is not valid CSV"),
        ("a.csv", "id,text\n1,Yes, he go.\n", "Line 2 has 3 cells"),
        ("a.csv", "text,text\na,b\n", "Two columns"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "Line 2 is no JSON object"),
        ("a.jsonl", '{"text": ["a"]}\n', "holds no text"),
        ("a.txt", "text\na\n", "Rename"),
    ],
)
def test_a_table_that_cannot_be_corrected_says_why(cli, write, name, table, message):
    result = cli("correct", write(name, table), "--column", "text")
    assert result.status == 2
    assert message in result.err
