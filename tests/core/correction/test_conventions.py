"""Apostrophes, quotation marks, scripts and a missing final stop are the writer's own."""

import json
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opencc import OpenCC

import gecp
from gecp.plugin import TokenEdit, Toolkit
from support.dictionary import corrector, read_state

ENGLISH = {"do": "does", "its": "it 's", "hello": '" hello "', "n’t": "n't", "“": '"', '"': "“"}
CHINESE = {"门": "们", "心": "兴", "學": "学", "法": "发", '"': "「"}
converter = cache(OpenCC)


def fix(lang, text, **options):
    table = ENGLISH if lang == "en" else CHINESE
    return corrector(lang, table).correct([text], **options)[0].corrected


@pytest.mark.parametrize(
    ("source", "corrected"),
    [
        ("I won’t be late, “Sir”.", None),
        ('She doesn´t eat, and he won`t say "no" or ‘yes’.', None),
        ("He don’t like it, and she don’t either.", "He doesn’t like it, and she doesn’t either."),
        ("He don´t like it.", "He doesn´t like it."),
        ("I’m sure its cold and I cant go.", "I’m sure it’s cold and I can’t go."),
        ("I'm sure its cold and I cant go.", "I'm sure it's cold and I can't go."),
        ("“Yes,” I cant say hello.", "“Yes,” I can’t say “hello”."),
        ("I say hello now.", 'I say "hello" now.'),
    ],
)
def test_edits_come_back_in_the_writers_marks(source, corrected):
    assert fix("en", source) == (corrected or source)


@pytest.mark.parametrize(
    ("source", "corrected"),
    [
        ("我覺得學習中文是一件很有趣的事情。", None),
        ("我門明天去公園，這個蘋果很好吃。", "我們明天去公園，這個蘋果很好吃。"),
        ("我门明天去公园，这个苹果很好吃。", "我们明天去公园，这个苹果很好吃。"),
        ("她的頭法很長，他法現了。", "她的頭髮很長，他發現了。"),
        ("他說：「我門在裡面看著。」", "他說：「我們在裡面看著。」"),
        ("他说：“我门在这里学習。”", "他说：“我们在这里学習。”"),
    ],
)
def test_edits_come_back_in_the_writers_script(source, corrected):
    assert fix("zh", source) == (corrected or source)


def test_a_line_that_shows_no_convention_follows_its_document():
    chinese = gecp.correct_document(corrector("zh", CHINESE), "這個蘋果好吃。\n\n他很高心。")
    english = gecp.correct_document(corrector("en", {}), "It’s late.\n\nI cant go.")
    assert (chinese.corrected[-3:], english.corrected[-9:]) == ("高興。", "can’t go.")
    assert [r.corrected for r in corrector("en", {}).correct(["It’s.", "I dont."])][1] == "I don't."


def test_a_big5_file_stays_traditional(cli, write, train_dictionary):
    train_dictionary("zh")
    path = write("a.txt", "我門明天去公園，這個蘋果很好吃。\n".encode("big5"))
    assert cli("correct", path).raw.decode("big5") == "我們明天去公園，這個蘋果很好吃。\n"


class Recorder:
    def __init__(self, edits=lambda size: []):
        self.read, self.edits = [], edits

    def predict(self, sentences, threshold):
        self.read += [sentence.words for sentence in sentences]
        return [self.edits(len(sentence.words)) for sentence in sentences]


def read(lang, text):
    model = Recorder()
    gecp.Corrector(model, Toolkit.create(lang)).correct([text])
    return model.read


@given(st.lists(st.sampled_from(["He", "don't", "cats'", '"Go', 'home"', "it's", ","]), min_size=1))
def test_a_model_reads_the_same_in_either_style_of_marks(words):
    straight = " ".join(words)
    curly = straight.replace("'", "’").replace('"G', "“G").replace('e"', "e”")
    assert read("en", curly) == read("en", straight)


@pytest.mark.parametrize("variant", ["s2t", "s2tw", "s2hk"])
@given(
    st.lists(
        st.sampled_from("我们 卫生 看着 这里 头发 为什么 说 后面 ， “ ” 吃".split()), min_size=1
    )
)
def test_a_model_reads_the_same_in_either_script(variant, words):
    simplified = "学习" + "".join(words)
    assert read("zh", converter(variant).convert(simplified)) == read("zh", simplified)


def test_hong_kong_text_with_many_shared_characters_is_still_simplified():
    assert read("zh", "學習衞生看着看着") == read("zh", "学习卫生看着看着")


@pytest.mark.parametrize(
    ("lang", "sentence"),
    [
        ("en", "She goes home."),
        ("en", "Where are you?"),
        ("en", "Have a seat."),
        ("en", "He was late, wasn't he?"),
        ("en", "I found you at last!"),
        ("zh", "我明天想去北京。"),
        ("zh", "你明天去吗？"),
    ],
)
def test_a_model_reads_the_same_with_or_without_the_final_stop(lang, sentence):
    assert read(lang, sentence[:-1]) == read(lang, sentence)


@pytest.mark.parametrize(
    ("edit", "ending"),
    [
        (lambda n: TokenEdit(n - 1, n, ("！",)), "北京"),
        (lambda n: TokenEdit(n - 1, n, ()), "北京"),
        (lambda n: TokenEdit(n - 2, n, ("。",)), "北京"),
        (lambda n: TokenEdit(n - 2, n - 1, ("。",)), "北京"),
        (lambda n: TokenEdit(n, n, ("好",)), "北京"),
        (lambda n: TokenEdit(n - 1, n - 1, ("了",)), "北京了"),
        (lambda n: TokenEdit(n - 1, n, ("吗", "？")), "北京吗"),
    ],
)
def test_a_line_without_a_stop_keeps_its_last_word_and_gains_no_stop(edit, ending):
    model = gecp.Corrector(Recorder(lambda size: [edit(size)]), Toolkit.create("zh"))
    assert model.correct(["我明天想去北京"])[0].corrected == "我明天想去" + ending


def test_a_stop_never_takes_the_place_of_the_last_word():
    assert corrector("en", {"cats": "."}).correct(["I like cats"])[0].corrected == "I like cats"


@pytest.mark.parametrize("lang", ["en", "zh"])
@given(text=st.text(st.characters() | st.sampled_from("’´`a著麼「\ud800")))
def test_normalising_keeps_every_offset(lang, text):
    assert len(Toolkit.create(lang).normalize(text)) == len(text)


def test_a_model_learns_from_normalised_pairs(write, train_dictionary):
    path = write("a.tsv", [("我門去公園。", "我們去公園。")])
    run = train_dictionary("zh", train=path, dev=path)
    assert (read_state(run.path)["table"], run.dev.value) == ({"门": "们"}, 1)
    plain = train_dictionary("zh", train=path, dev=path, settings={"normalize": False})
    assert json.loads((plain.path / "table.json").read_bytes())["table"] == {"門": "們"}


def test_scored_words_are_the_writers_own():
    (words,) = corrector("en", {}).probabilities(["I won’t go"])
    assert [word.text for word in words] == ["I", "wo", "n’t", "go"]


@pytest.mark.parametrize(
    ("lang", "text", "phrase"),
    [
        ("en", "She don’t like it.", "don't"),
        ("en", "She don't like it.", "DON’T"),
        ("en", "They do\u00a0it so.", "do it"),
        ("en", "They do  it so.", "do\u00a0it"),
        ("zh", "這是我門的。", "我门"),
        ("zh", "这是我 门的。", "我門"),
    ],
)
def test_a_protected_phrase_matches_across_conventions_and_spaces(lang, text, phrase):
    assert fix(lang, text) != text == fix(lang, text, protect=[phrase])
