"""LanguageTool's API, with two of its real clients. Each is given the loopback address."""

import json
import os
import sys
from pathlib import Path

import language_tool_python
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.correction.documents.views import Piece
from gecp.plugin import Toolkit
from gecp_server.matches import Matcher
from support import python


def check(client, **form):
    return client.post("/v2/check", data={"language": "en-US"} | form)


def test_language_tool_python_corrects_text_with_emoji(client, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    address = str(client.base_url)
    with language_tool_python.LanguageTool("en-US", remote_server=address) as tool:
        assert (
            tool.correct("🙂🙂 She go home 👍 and he go.") == "🙂🙂 She goes home 👍 and he goes."
        )
        tool.disabled_categories.add("GRAMMAR")
        assert tool.check("She go.") == []
    with language_tool_python.LanguageTool("zh-CN", remote_server=address) as tool:
        assert tool.correct("🙂我门去𠮷田。") == "🙂我们去𠮷田。"


def test_pylanguagetool_shows_the_match(client, write, tmp_path):
    arguments = "--api-url", f"{client.base_url}/v2/", "--no-color", write("in.txt", "She go home.")
    environment = os.environ | {"NO_PROXY": "127.0.0.1", "HOME": str(tmp_path)}
    result = python(Path(sys.executable).with_name("pylanguagetool"), *arguments, env=environment)
    assert "She goes home." in result.stdout, result.stderr
    assert "English detected" in result.stdout


def test_offsets_count_utf16_units(client):
    answer = check(client, text="Fine. 🙂🙂 She go home.", language="auto").json()
    (match,) = answer["matches"]
    assert (match["offset"], match["length"], match["context"]["offset"]) == (15, 2, 15)
    assert (match["sentence"], answer["sentenceRanges"]) == ("🙂🙂 She go home.", [[0, 5], [6, 23]])
    assert answer["language"]["detectedLanguage"]["code"] == "en-US"


def test_offsets_count_markup_which_is_never_edited(client):
    parts = [{"text": "He "}, {"markup": "<em>"}, {"text": "have"}, {"markup": "</em>"}]
    parts += [{"text": " a bike."}, {"markup": "\n\n"}, {"markup": "<go>", "interpretAs": " go"}]
    (match,) = check(client, data=json.dumps({"annotation": parts})).json()["matches"]
    assert (match["offset"], match["length"], match["replacements"]) == (7, 4, [{"value": "has"}])


@pytest.mark.parametrize(
    ("form", "count"),
    [
        ({"disabledRules": "X,GECP_R"}, 0),
        ({"disabledCategories": "GRAMMAR", "enabledRules": "GECP_R"}, 1),
        ({"enabledOnly": "true", "enabledCategories": "TYPOS"}, 0),
        ({"enabledOnly": "true", "enabledRules": "GECP_R", "motherTongue": "de"}, 1),
    ],
)
def test_rules_can_be_turned_off(client, form, count):
    assert len(check(client, text="She go.", **form).json()["matches"]) == count


@pytest.mark.parametrize(
    ("form", "status"),
    [
        ({}, 400),
        ({"text": "a", "data": "{}"}, 400),
        ({"text": "a", "language": "xx"}, 400),
        ({"text": "a", "enabledOnly": "true"}, 400),
        *(({"data": data}, 400) for data in ("[", "3", '{"annotation":[{"text":1}]}', "[" * 5000)),
        ({"text": "a" * 50_001}, 413),
    ],
)
def test_errors_are_plain_text(client, form, status):
    answer = check(client, **form)
    assert (answer.status_code, answer.text[:7]) == (status, "Error: ")
    assert client.get("/v2/other").text.startswith("Error: ")


TEXTS = st.lists(st.sampled_from(["a", "cat", ",", "🙂", "我", " ", " ", "\n"]), max_size=9).map(
    "".join
)


@given(TEXTS.filter(str.strip), TEXTS, st.sampled_from(["en", "zh"]))
def test_matches_are_never_empty_never_overlap_and_give_the_correction(source, target, lang):
    matcher = Matcher(source, [Piece("text", 0, source)], Toolkit.create(lang).language)
    text, limit = source.encode("utf-16-le"), len(source.encode("utf-16-le"))
    for match in reversed(matcher.matches(gecp.align(source, target, lang))):
        start, end = 2 * match["offset"], 2 * (match["offset"] + match["length"])
        assert start < end <= limit
        text, limit = (
            text[:start] + match["replacements"][0]["value"].encode("utf-16-le") + text[end:],
            start,
        )
    assert text.decode("utf-16-le") == target
