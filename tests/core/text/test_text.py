"""Tokens, alignment and spacing, in each language."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gecp
from gecp.plugin import TokenEdit, Toolkit
from gecp.text.edits import apply_to_words

PIECES = [
    *"ab我们门的，。.,'\"-() \t\n\u00ad\u0301🙂\x1c\u3000",
    "n't",
    "the",
    "go",
    "3.5",
    "a@b.co",
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=12)
sentences = st.lists(st.sampled_from(["a", "A", "the", "go", "goes", ",", "我", "门"]), max_size=9)


@pytest.mark.parametrize(
    ("lang", "name"),
    [
        ("en", "english"),
        ("en", "words"),
        ("en", "whitespace"),
        ("zh", "character"),
        ("zh", "jieba"),
    ],
)
@settings(max_examples=60)
@given(text=texts)
def test_tokens_hold_everything_but_white_space_at_their_offsets(lang, name, text):
    tokens = Toolkit.create(lang, name).tokens(text)
    assert all(text[start:end] == word for word, start, end in tokens)
    assert "".join(token.text for token in tokens) == "".join(text.split())


@pytest.mark.parametrize("lang", ["en", "zh"])
@given(source=texts, target=texts)
def test_applying_an_alignment_gives_the_target(lang, source, target):
    assert gecp.apply(source, gecp.align(source, target, lang)) == target


@pytest.mark.parametrize("lang", ["en", "zh"])
@given(source=sentences, target=sentences)
def test_token_edits_on_tokenized_text_leave_it_tokenized(lang, source, target):
    kit = Toolkit.create(lang)
    edits = kit.aligner.align(source, target)
    assert apply_to_words(source, edits) == target
    text = " ".join(source)
    assert gecp.apply(text, kit.edit(text, kit.tokens(text), edits, True)) == " ".join(target)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("I went home and slept.", "I went home, and slept."),
        ("I went home, and slept.", "I went home and slept."),
        ("I went home, slept.", "I went home and slept."),
        ("I went home and slept.", "I went home, slept."),
        ("I went home now.", "I went home."),
        ("I went home", "I went home."),
        ("The water is cold.", "water is cold."),
        ("cat is here.", "The cat is here."),
        ("I do not go.", "I don't go."),
        ("I don't go.", "I do not go."),
        ("He don't go.", "He doesn't go."),
        ("A well known man.", "A well-known man."),
        ("A well-known man.", "A well known man."),
        ('He said "cat is here".', 'He said "the cat is here".'),
        ('He said "the cat".', 'He said "cat".'),
        ("He said go home to me.", 'He said "go home" to me.'),
        ("My friend car (red).", "My friend's car (a red one)."),
    ],
)
def test_new_words_get_the_spaces_that_prose_needs(source, target):
    kit = Toolkit.create("en")
    edits = kit.aligner.align(kit.words(source), kit.words(target))
    assert gecp.apply(source, kit.edit(source, kit.tokens(source), edits, False)) == target


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (TokenEdit(1, 2, ("们",)), "我们 的 去 公园"),
        (TokenEdit(2, 3, ()), "我门 去 公园"),
        (TokenEdit(4, 4, ("了",)), "我门 的 去 了 公园"),
        (TokenEdit(5, 5, ("共",)), "我门 的 去 公共园"),
    ],
)
def test_segmented_chinese_stays_segmented(edit, expected):
    kit, text = Toolkit.create("zh"), "我门 的 去 公园"
    assert gecp.apply(text, kit.edit(text, kit.tokens(text, True), [edit], True)) == expected


@pytest.mark.parametrize("tokenized", [False, True])
def test_a_new_word_fills_the_hole_that_two_spaces_leave(tokenized):
    kit, text = Toolkit.create("en"), "I have  cat  here"
    edits = kit.edit(text, kit.tokens(text), [TokenEdit(2, 2, ("a",))], tokenized)
    assert gecp.apply(text, edits) == "I have a cat  here"


def test_an_aligners_signature_and_batches_are_used_if_it_has_them(monkeypatch):
    kit, pairs = Toolkit.create(None), [(["a"], ["b"])]
    assert kit.aligner_signature == "levenshtein"
    assert kit.align_all(pairs) == [[TokenEdit(0, 1, ("b",), "R")]]
    monkeypatch.setattr(kit.aligner, "signature", "mine(2)", raising=False)
    monkeypatch.setattr(kit.aligner, "align_all", lambda pairs: [[]], raising=False)
    assert (kit.aligner_signature, kit.align_all(pairs)) == ("mine(2)", [[]])


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        gecp.apply("abc", [gecp.Edit(0, 2, ""), gecp.Edit(1, 3, "")])
