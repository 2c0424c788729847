import pytest

import gecp
from gecp.plugin import Toolkit
from gecp_zh import lexicon


def test_characters_are_tokens_but_numbers_and_latin_words_stay_whole():
    assert Toolkit.create("zh").words("把PDF发 到3.5𠮷。") == "把 PDF 发 到 3.5 𠮷 。".split()


@pytest.mark.parametrize("name", ["jieba", pytest.param("pkuseg", marks=pytest.mark.external)])
def test_segmenters_give_words_with_offsets(name):
    tokens = Toolkit.create("zh", name).tokens("我们 明天去公园。")
    assert [token.text for token in tokens] == ["我们", "明天", "去", "公园", "。"]
    assert tokens[1][1:] == (3, 5)


def test_a_missing_pkuseg_model_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setenv("GECP_PKUSEG_MODEL", str(tmp_path))
    with pytest.raises(gecp.GecpError, match="--tokenizer jieba"):
        Toolkit.create("zh", "pkuseg").words("我们")


def test_sentences_do_not_end_inside_quotation_marks():
    line = "她说：“好。走吧！”就走了。真的吗？！是"
    assert [line[end] for end in Toolkit.create("zh").language.sentence_ends(line)] == ["真", "是"]


@pytest.mark.parametrize(
    ("source", "target", "edit"),
    [
        ("我门走", "我们走", gecp.Edit(1, 2, "们", "S")),
        ("我书", "我的书", gecp.Edit(1, 1, "的", "M")),
        ("来了吗了", "来了吗", gecp.Edit(3, 4, "", "R")),
        ("它虽然小", "虽然它小", gecp.Edit(0, 3, "虽然它", "W")),
    ],
)
def test_edits_get_the_error_types_of_cherrant(source, target, edit):
    assert gecp.align(source, target, "zh") == [edit]


def test_homophones_sound_the_same_and_are_common():
    found, _ = lexicon.homophones("们")
    assert "门" in found
    assert "们" not in found
    assert "扪" not in found
