"""Bytes into text."""

import pytest

from gecp import GecpError, read_corpus


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "On idzie do szkoly.\tOn idzie do szkoły."),
        ("cp1251", "Я іду додому сьогодні.\tЯ йду додому сьогодні."),
        ("cp1252", "I don’t likes the café here.\tI don’t like the café here."),
        ("cp1252", "He are naïve — Zoë say.\tHe is naïve — Zoë says."),
        ("big5", "我門明天去公園。\t我們明天去公園。"),
        ("gb18030", "他很高心。\t他很高兴。"),
        ("utf-16", "He go.\tHe goes."),
    ],
)
def test_an_encoding_is_detected_and_named(write, capsys, encoding, text):
    (example,) = read_corpus(write("a.tsv", text.encode(encoding)))
    assert [example.source, *example.references] == text.split("\t")
    assert f"is not UTF-8, so it is read as {encoding}" in capsys.readouterr().err


@pytest.mark.parametrize("source", ["plain", "é", "\x1b[31mé", "\x1b$B", "GIF89a ~{ +AGE-"])
def test_utf8_needs_no_notice(write, capsys, source):
    (example,) = read_corpus(write("a.tsv", f"{source} go.\t{source} goes.\n"))
    assert (example.source, capsys.readouterr().err) == (f"{source} go.", "")


def test_the_first_letter_outside_ascii_may_come_late(write):
    text = "He go.\tHe goes.\n" * 20_000 + "I don’t likes it.\tI don’t like it.\n"
    assert list(read_corpus(write("a.tsv", text.encode("cp1252"))))[-1].source[5] == "’"


def test_a_named_encoding_comes_first(write, capsys):
    path = write("a.tsv", "Aš einu.\tAš einu į mokyklą.\n".encode("cp1257"))
    assert next(iter(read_corpus(path, encoding="cp1257"))).references == ("Aš einu į mokyklą.",)
    assert capsys.readouterr().err == ""
    with pytest.raises(GecpError, match=r"line 1: this is not UTF-8.*--encoding"):
        read_corpus(path, encoding="utf-8")
    with pytest.raises(GecpError, match="Unknown encoding"):
        read_corpus(path, encoding="hex")


def test_an_output_has_an_encoding_of_its_own(cli, write):
    gold = write("a.tsv", [("Aš einu mokyklą.", "Aš einu į mokyklą.")])
    output = write("a.txt", "Aš einu į mokyklą.".encode("cp1257"))
    flags = "--hyp", output, "--hyp-encoding", "cp1257", "--json"
    assert cli("score", "--gold", gold, *flags).json["value"] == 1
