"""Wrapped text, Markdown, and `gecp correct` on files."""

import gzip
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gecp
from gecp.plugin import TokenEdit, Toolkit

KINDS = st.sampled_from(["auto", "lines", "paragraphs", "markdown"])
PARTS = "go to the any one Now . , ` ``` * ** _ [ ] ( ) (u) !".split()
PARTS += "# > - 1. | --- <b> &amp; \\ $ 我 门 🙂".split()
PARTS += [" ", " ", " ", "  ", "    ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "\u2028", "\x0c"]
DOCUMENTS = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=40).map("".join)


class Phrases:
    """A predictor that replaces runs of words, and remembers what it has read."""

    def __init__(self, table):
        self.table, self.read = table, []

    def predict(self, sentences, threshold):
        self.read += [sentence.text for sentence in sentences]
        return [self._edits(sentence.words) for sentence in sentences]

    def _edits(self, words):
        edits = []
        for at in range(len(words)):
            for old, new in self.table.items():
                end = at + len(old.split())
                if words[at:end] == tuple(old.split()) and not (edits and edits[-1].end >= at):
                    own = Toolkit.create("en").aligner.align(old.split(), new.split())
                    edits += [TokenEdit(at + e.start, at + e.end, e.words) for e in own]
        return edits


def corrected(text, kind, table, lang="en"):
    model = gecp.Corrector(Phrases(table), Toolkit.create(lang))
    return gecp.correct_document(model, text, kind).corrected


@pytest.fixture
def correct(train_dictionary, cli):
    run = train_dictionary()
    return lambda *arguments: cli("correct", "--checkpoint", run.path, *arguments)


def test_without_edits_every_document_comes_back_byte_for_byte(train_dictionary, cli, write):
    run = train_dictionary(settings={"dictionary.learns": 0})
    encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"])

    @settings(max_examples=100)
    @given(DOCUMENTS.map(lambda text: "Now " + text.replace("\0", "")), KINDS, encodings)
    def check(text, kind, encoding):
        data = text.encode(encoding)
        named = ["--encoding", encoding] * (encoding == "gb18030")
        flags = "--checkpoint", run.path, "--threshold", 1, "--as", kind, *named
        result = cli("correct", write("in.txt", data), *flags)
        assert (result.status, result.raw) == (0, data)

    check()


@given(DOCUMENTS, KINDS, st.sampled_from(["en", "zh"]))
def test_no_edit_changes_a_line_end_or_empties_a_line(text, kind, lang):
    table = {
        "go": "goes",
        "to the": "",
        "any one": "anyone",
        "the go": "go the",
        "我 门": "们",
        ",": "",
    }
    before, after = (
        re.split(r"(\r\n|\r|\n)", own) for own in (text, corrected(text, kind, table, lang))
    )
    assert before[1::2] == after[1::2]
    assert [bool(line.strip()) for line in before] == [bool(line.strip()) for line in after]


@pytest.mark.parametrize(
    ("text", "table", "expected"),
    [
        ("Then he\r\n  go home.", {"he go": "he goes"}, "Then he\r\n  goes home."),
        ("We came to\nto school.", {"to to": "to"}, "We came to\nschool."),
        ("We saw a\ncats there.", {"a cats": "cats"}, "We saw\ncats there."),
        ("Ask any\none else.", {"any one": "anyone"}, "Ask anyone\nelse."),
        ("Ask any\none.", {"any one": "anyone"}, "Ask\nanyone."),
        ("I have\ncat.", {"have cat": "have a cat"}, "I have a\ncat."),
        ("I like very\nit.", {"very it": "it very"}, "I like it\nvery."),
    ],
)
def test_an_error_over_a_line_end_is_corrected_and_the_line_end_stays(text, table, expected):
    assert corrected(text, "auto", table) == expected
    assert corrected(text, "lines", table) == text
    quoted = [f"> {own}".replace("\n", "\n> ") for own in (text, expected)]
    assert corrected(quoted[0], "markdown", table) == quoted[1]


def test_chinese_wraps_without_a_space():
    assert corrected("你欢\n喜猫吗？", "paragraphs", {"欢 喜": "喜 欢"}, "zh") == "你喜欢\n猫吗？"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("A title\nThe text begins here.", 2),
        ("she go home\nhe go home", 2),
        ("It is one.\n" * 5 + "It lacks a stop\nand so on.", 7),
        ("Buy these\n- milk\n- bread", 3),
        (
            "This line is long enough to have reached a margin, and so did\nJohn's, which goes on.",
            1,
        ),
    ],
)
def test_only_what_looks_like_wrapping_is_joined(text, count):
    model = Phrases({})
    gecp.correct_document(gecp.Corrector(model, Toolkit.create("en")), text)
    assert len(model.read) == count


MARKDOWN = """---
title: she go
---
# She GO

She GO by [go](go "go") and ![go](go), <a href="go">GO</a>, `she go`, $x go y$ and **GO**. She
GO with [go][go] and <code>go</code>.<!-- go -->[^go]

```go
she go
```

    she go

- [x] She GO
  > and _GO_

| GO | `go` |
|---|---|
| a \\| GO | GO |

<div>
she go
</div>

[go]: go 'go'
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_prose_of_markdown_is_corrected(correct, write, end):
    file = write("a.md", MARKDOWN.replace("GO", "go").replace("\n", end))
    assert correct(file).out == MARKDOWN.replace("GO", "goes").replace("\n", end)


def test_markup_stands_in_the_sentence_and_an_edit_across_it_is_left_out(capsys):
    model = Phrases({"a cats": "cats", "Title": "Title ."})
    text = "# Title\n\nI saw **a** cats, `ls -l` and [the *docs*](u)&hellip;"
    assert (
        gecp.correct_document(gecp.Corrector(model, Toolkit.create("en")), text, "markdown").edits
        == ()
    )
    assert model.read == ["Title.", "I saw a cats, X and the docs…"]
    assert "Left out 1 edit" in capsys.readouterr().err


def test_in_place_keeps_encoding_line_ends_mode_and_links(correct, write, tmp_path):
    wrong, right = write("a.txt", "She go.\r\nOk".encode("utf-16")), write("b.txt", "Fine.\n")
    wrong.chmod(0o640)
    (tmp_path / "link").symlink_to(wrong)
    untouched = right.stat()
    assert correct(tmp_path / "link", right, "--in-place").raw == b""
    assert wrong.read_bytes() == "She goes.\r\nOk".encode("utf-16")
    assert (wrong.stat().st_mode & 0o777, (tmp_path / "link").is_symlink()) == (0o640, True)
    assert (right.stat().st_ino, right.stat().st_mtime_ns) == (
        untouched.st_ino,
        untouched.st_mtime_ns,
    )


def test_in_place_loses_nothing_when_it_fails(correct, write, monkeypatch, tmp_path):
    file = write("a.txt", "She go.\n")
    assert "does not exist" in correct(file, "missing.txt", "--in-place").err
    assert "no plain file" in correct(write("a.gz", gzip.compress(b"She go.")), "--in-place").err

    def typing(*_):
        file.write_text("She go. And more.\n")
        return [[TokenEdit(1, 2, ("goes",))]]

    monkeypatch.setattr("support.dictionary.Lookup.predict", typing)
    assert "changed meanwhile" in correct(file, "--in-place").err
    assert file.read_text() == "She go. And more.\n"
    assert not list(tmp_path.glob(".*"))


def test_check_lists_the_edits_and_sets_the_status(correct, write):
    wrong, right = write("a.md", "Fine.\n\n🙂 She go."), write("b.txt", "Fine.")
    result = correct(wrong, right, "--check")
    assert (result.status, result.out) == (1, f"{wrong}:3:7: 'go' -> 'goes' (R)\n")
    assert correct(right, "--check").status == 0
    assert correct(wrong, "--check", "--format", "diff").status == 1
    assert "For several files" in correct(wrong, right).err
    records = correct(wrong, right, "--json").json
    assert [(own["file"], own["line"]) for own in records][2:] == [(str(wrong), 3), (str(right), 1)]


def test_a_diff_applies_and_can_be_coloured(correct, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("a.txt", "She go.\r\nFine.\r\nHe go.")
    assert (
        "\x1b[32m+She \x1b[7mgoes\x1b[27m." in correct("a.txt", "--format", "diff", "--color").out
    )
    patch = correct("a.txt", "--format", "diff").raw
    subprocess.run(["git", "apply", "-p0", "--unidiff-zero"], input=patch, check=True)
    assert (tmp_path / "a.txt").read_bytes() == b"She goes.\r\nFine.\r\nHe goes."
