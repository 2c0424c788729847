"""Inputs that break other correctors."""

import io
import json
import sys
from types import SimpleNamespace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import gecp
from gecp.plugin import Detects, GivesProbabilities, IsRemote, TokenEdit, Toolkit
from gecp.testing.memoriser import Recall
from support.dictionary import corrector

ENGLISH = {"tree": "trees", "go": "goes", "sell": "sells", "subtenants": "tenants"}


class Vandal:
    """Replaces the token at one position, or inserts one before it."""

    def __init__(self, at, size):
        self.at, self.size = at, size

    def predict(self, sentences, threshold):
        edit = TokenEdit(self.at, self.at + self.size, ("x",))
        return [[edit] * (self.at < len(sentence.words)) for sentence in sentences]


def fix(lang, table, text, **options):
    return corrector(lang, table).correct([text], **options)[0]


class Plain:
    def predict(self, sentences, threshold):
        return [[] for _ in sentences]


class Able(Plain):
    """It has every ability, as a plugin that knows none of the protocols would define them."""

    remote = True

    def __init__(self):
        self.decoding, self.faults = SimpleNamespace(model_dump=lambda **_: {"beam": 2}), {"x": 1}

    def alternatives(self, sentences, count):
        return [[(-1.0, [TokenEdit(1, 2, ("goes",))]), (-2.0, [])] for _ in sentences]

    def probabilities(self, sentences):
        return [[0.1, 0.9, 0.2] for _ in sentences]

    detect = probabilities

    def misses(self, sentences, targets):
        self.targets = targets
        return [True for _ in sentences]

    def forget(self):
        self.faults = {}


def test_a_predictor_has_an_ability_by_defining_its_member():
    corrector = gecp.Corrector(model := Able(), Toolkit.create("en"))
    assert (corrector.decoding, corrector.faults) == ({"beam": 2}, {"x": 1})
    assert [a.corrected for a in corrector.alternatives(["She go."], 2)[0]] == [
        "She goes.",
        "She go.",
    ]
    assert [w.probability for w in corrector.probabilities(["She go."])[0]] == [0.1, 0.9, 0.2]
    assert [word.text for word in corrector.detect(["She go."])[0]] == ["go"]
    corrector.outputs([gecp.Example("", "She go.", ("She goes.",))], until_wrong=True)
    corrector.forget()
    assert (model.targets, corrector.faults) == ([["She", "goes", "."]], {})
    assert isinstance(model, IsRemote) and not isinstance(Plain(), IsRemote)


def test_a_predictor_without_an_ability_is_refused_by_name():
    corrector = gecp.Corrector(Plain(), Toolkit.create("en"))
    corrector.forget()
    assert (corrector.decoding, corrector.faults) == ({}, {})
    for missing, call in {
        "n-best lists": lambda texts: corrector.alternatives(texts, 2),
        "word probabilities": corrector.probabilities,
        "detector": corrector.detect,
    }.items():
        with pytest.raises(gecp.GecpError, match=f"has no {missing}"):
            call(["She go."])


def test_a_suffix_goes_before_the_full_stop():
    assert fix("en", ENGLISH, "We planted three tree.").corrected == "We planted three trees."


def test_protected_words_are_never_edited():
    text = "The Subtenants and subtenants go."
    assert fix("en", ENGLISH, text).corrected == "The Subtenants and tenants goes."
    assert fix("en", ENGLISH, text, protect=["Subtenants"]).corrected == text[:-1] + "es."


@pytest.mark.parametrize(
    ("lang", "text", "survivors"),
    [
        ("en", "The café in Łódź sell ☕.", ["café", "Łódź", "☕"]),
        ("en", "See https://example.org/go?x=1&y=2.", ["https://example.org/go?x=1&y=2"]),
        ("en", "Ask go.home@example.org now", ["go.home@example.org"]),
        ("en", "Run `she go home` 3,000.50 times", ["`she go home`", "3,000.50"]),
        ("en", "A co\u00adop and a cafe\u0301 here", ["co\u00adop", "cafe\u0301"]),
        ("en", "Say <s1> [SEP] </s> $KEEP now", ["<s1>", "[SEP]", "</s>", "$KEEP"]),
        ("zh", "她说：“QX7咖啡馆在𠮷田路。”", ["QX7", "𠮷"]),
        ("zh", "请把PDF发到Team群里。", ["PDF", "Team"]),
        ("zh", "打开https://example.org/a看看", ["https://example.org/a"]),
    ],
)
def test_no_model_can_touch_what_is_not_prose(lang, text, survivors):
    # As a reverse model it has no other guard to stop it.
    vandals = (Vandal(at, size) for at in range(15) for size in (0, 1))
    models = (gecp.Corrector(own, Toolkit.create(lang), reverse=True) for own in vandals)
    outputs = {model.correct([text])[0].corrected for model in models}
    assert len(outputs) > 3
    assert all(survivor in output for survivor in survivors for output in outputs)


def test_spaces_in_chinese_stay_and_offsets_count_them():
    result = fix("zh", {"门": "们"}, "你好 ，我门 到了。")
    assert result.corrected == "你好 ，我们 到了。"
    assert [(edit.start, edit.end) for edit in result.edits] == [(5, 6)]


def test_offsets_count_code_points():
    (edit,) = fix("en", ENGLISH, "🙂🙂 She go home.").edits
    assert (edit.start, edit.end, edit.replacement) == (7, 9, "goes")


def test_layout_and_invisible_characters_are_kept():
    text = "\r\n\t  She go  ho\u00adme.\r\n\r\n   Cafe\u0301 \u2028go\n"
    assert fix("en", ENGLISH, text).corrected == text.replace("go", "goes")


@pytest.mark.parametrize("lang", ["en", "zh"])
@given(text=st.text())
@example(text="Shant")
def test_a_model_without_edits_returns_the_text(lang, text):
    """The threshold is above the confidence of the language's own repairs, such as `Shan't`."""
    assert fix(lang, {}, text, threshold=1) == gecp.Correction(text, text, ())


def test_one_string_and_a_bad_threshold_are_refused():
    with pytest.raises(gecp.GecpError, match="list of strings"):
        corrector("en", {}).correct("She go home.")
    with pytest.raises(gecp.GecpError, match="from 0 to 1"):
        fix("en", {}, "Hello.", threshold=50)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_command_keeps_every_byte_outside_an_edit(cli, write, train_dictionary, encoding):
    train_dictionary()
    text = "  She go home.\r\n\r\n\tThe café is open.\nNo line end, she go"
    result = cli("correct", write("in.txt", text.encode(encoding)), "--lang", "en")
    assert result.raw == text.replace("go", "goes").encode(encoding)


def test_every_output_format_shows_the_same_edit(cli, write, train_dictionary, monkeypatch):
    train_dictionary()
    path = write("in.txt", "🙂🙂 She go home.\r\n\r\n")
    lines = cli("correct", path, "--format", "jsonl").out.splitlines()
    edit = {"start": 7, "end": 9, "replacement": "goes", "type": "R", "confidence": 0.8}
    assert [json.loads(line) for line in lines] == [
        {"source": "🙂🙂 She go home.", "corrected": "🙂🙂 She goes home.", "edits": [edit]},
        {"source": "", "corrected": "", "edits": []},
    ]
    assert cli("correct", path, "--json").json == [json.loads(line) for line in lines]
    diff = cli("correct", path, "--format", "diff").out
    assert (
        diff
        == f"--- {path}\n+++ {path}\n@@ -1 +1 @@\n-🙂🙂 She go home.\r\n+🙂🙂 She goes home.\r\n"
    )

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"She go home .\n")))
    m2 = cli("correct", "--tokenized", "--format", "m2").out
    assert m2 == "S She go home .\nA 1 2|||R:VERB:FORM|||goes|||REQUIRED|||-NONE-|||0\n\n"


def test_the_command_takes_a_threshold_and_a_protect_file(cli, write, train_dictionary):
    train_dictionary()
    path = write("in.txt", "She go home.\n")
    assert cli("correct", path, "--threshold", 0.9).out == "She go home.\n"
    assert (
        cli("correct", path, "--protect", write("p.txt", "\ufeffshe go\r\n")).out
        == "She go home.\n"
    )


@pytest.mark.parametrize(("lines", "characters"), [(8, 10**6), (800, 30)])
def test_a_long_file_streams_in_order_and_in_bounded_chunks(
    cli, write, train_dictionary, monkeypatch, lines, characters
):
    train_dictionary()
    monkeypatch.setattr("gecp.cli.streaming.LINES", lines)
    monkeypatch.setattr("gecp.cli.streaming.CHARACTERS", characters)
    monkeypatch.setattr("gecp.system.console.QUIET_SECONDS", 0)
    sizes, correct = [], gecp.Corrector.correct
    monkeypatch.setattr(
        gecp.Corrector,
        "correct",
        lambda c, own, **o: sizes.append(len(own)) or correct(c, own, **o),
    )
    file = write("in.txt", "".join(f"She go {n}.\n" for n in range(50)))
    result = cli("correct", file, "--json")
    assert [line["corrected"] for line in result.json] == [f"She goes {n}." for n in range(50)]
    assert max(sizes) <= 8
    assert "100%  50 lines" in result.err
    assert cli("correct", write("empty.txt", ""), "--json").json == []


def test_a_bad_line_is_refused_before_any_output(cli, write, train_dictionary):
    train_dictionary()
    result = cli("correct", write("in.txt", "She go.\n" * 5000 + "a\0b\n"))
    assert (result.status, result.out, "line 5001" in result.err) == (2, "", True)


def test_a_wrapper_has_the_abilities_that_it_passes_on():
    class Wrapper:
        def __getattr__(self, name):
            return getattr(Recall({}, Toolkit.create("en")), name)

    assert isinstance(Wrapper(), GivesProbabilities)
    assert not isinstance(Wrapper(), Detects)
