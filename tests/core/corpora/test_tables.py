"""Tables that hold more than sources and references."""

import csv
import io

import pytest

import gecp
from gecp import GecpError, read_corpus

GO, FINE = ("He go home.", "He goes home."), ("It is fine.", "It is fine.")
WANTED = [(source, (target,)) for source, target in (GO, FINE)]


def content(path, **options):
    return [(example.source, example.references) for example in read_corpus(path, **options)]


@pytest.mark.parametrize(
    "cell",
    [
        """['He goes home.', "He's gone home."]""",
        """["He goes home.", "He's gone home."]""",
        """['He goes home.' "He's gone home."]""",
        """('He goes home.', 'He\\'s gone home.')""",
        "He goes home. ||| He's gone home.",
        "He goes home.|He's gone home.",
        "He goes home.\nHe's gone home.",
        "He goes home.; He's gone home.",
    ],
)
def test_a_list_in_one_cell_is_several_references(write, cell):
    text = io.StringIO()
    csv.writer(text).writerows([("sentence", "corrections"), (GO[0], cell), FINE])
    both = (GO[0], ("He goes home.", "He's gone home."))
    assert content(write("a.csv", text.getvalue())) == [both, WANTED[1]]


@pytest.mark.parametrize(
    "pair", [("He go, I stay.", "He goes; I stay."), ("[sic] he go", "[sic] he goes")]
)
def test_a_sentence_with_a_separator_or_a_bracket_is_one_reference(write, pair):
    assert content(write("a.tsv", [pair])) == [(pair[0], pair[1:])]


@pytest.mark.parametrize(
    "labels",
    [("1", "0"), ("B1", "C2"), ("easy", "hard"), ("R:VERB:SVA", ""), ("0.93", "1.0"), ("错", "对")],
)
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_column_of_labels_is_neither_source_nor_reference(write, labels, place):
    rows = [[*pair[:place], n, *pair[place:]] for pair, n in zip((GO, FINE), labels, strict=True)]
    if place or labels[1]:
        assert content(write("a.tsv", rows)) == WANTED
    with_ids = [[str(number), *row] for number, row in enumerate(rows)]
    assert content(write("b.tsv", with_ids), layout="mucgec") == WANTED


def test_labels_are_left_out_with_a_warning_even_under_a_references_name(write, capsys):
    rows = [("source", "target", "correct"), (*GO, "no"), (*FINE, "yes")]
    assert content(write("a.tsv", rows)) == WANTED
    assert "not using column 3 ('correct')" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(GO[0], "1"), (FINE[0], "0")], "line 1: column 2 holds labels"),
        (
            [(*GO, "The verb lacks agreement"), (*FINE, "Nobody would complain")],
            "column 3 does not",
        ),
        ([(*GO, "He went home."), (*FINE, "B1")], "line 2: column 3 holds 'B1'"),
        ([("['He', 'go']", "['He', 'goes']")], "line 1: the source is a list"),
    ],
)
def test_a_doubtful_column_stops_with_its_line_and_the_flag(write, rows, message):
    with pytest.raises(GecpError, match=f"{message}.*--reference-column"):
        content(write("a.tsv", rows))


@pytest.mark.parametrize("header", [("wrong", "right"), ("before", "after"), ("错句", "正句")])
def test_common_headers_are_known_in_either_order(write, header):
    assert content(write("a.tsv", [header, GO, FINE])) == WANTED
    assert content(write("b.tsv", [row[::-1] for row in (header, GO, FINE)])) == WANTED


@pytest.mark.parametrize(
    "header",
    [
        ("falsch", "richtig"),
        ("incorrecto", "correcto"),
        ("学生原话", "老师改动"),
        ("text a", "text b"),
    ],
)
def test_a_header_in_unknown_words_is_quoted_in_a_warning(write, capsys, header):
    path = write("a.tsv", [header, GO, FINE])
    assert content(path) == WANTED
    assert f"taking '{header[0]} | {header[1]}' for a header" in capsys.readouterr().err
    assert len(content(path, header=False)) == 3


def test_a_short_first_pair_is_no_header(write):
    assert len(content(write("a.tsv", [("My freind", "My friend"), GO, FINE]))) == 3
    assert len(content(write("b.tsv", [("teh", "the"), ("recieve", "receive")]))) == 2


def test_flags_name_the_columns_wherever_data_is_read(cli, write, train_dictionary):
    rows = [("gut", "Stufe", "schlecht"), *((right, "B1", wrong) for wrong, right in (GO, FINE))]
    path = write("a.txt", "".join(",".join(row) + "\n" for row in rows))
    assert content(path, source_column="Schlecht", reference_columns="gut") == WANTED
    assert content(path, source_column=3, reference_columns=[1], header=True) == WANTED
    with pytest.raises(GecpError, match="no column 'x'; give a number from 1 to 3, or one of: gut"):
        content(path, source_column="schlecht", reference_columns="x")

    flags = "--source-column", "schlecht", "--reference-column", "gut", "--json"
    data = "--lang", "en", "--model", "dictionary", "--train", path, "--dev", path
    assert cli("train", *data, *flags).json["dev"]["tp"] == 1
    assert cli("evaluate", "best", "--data", path, *flags).json["tp"] == 1
    assert gecp.load("best").correct([GO[0]])[0].corrected == GO[1]


def test_flags_name_the_keys_of_json(write):
    path = write("a.jsonl", """{"q": "He go home.", "a": "['He goes home.']"}\n""")
    assert content(path, source_column="q", reference_columns="a") == WANTED[:1]
