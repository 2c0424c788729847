"""From words to subwords, and from a decoder's output back to edits."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from gecp.plugin import Toolkit
from gecp.text.edits import apply_to_words
from gecp_engine.chunking import split_into_chunks
from gecp_engine.decoding.cursor import Cursors
from gecp_engine.decoding.extraction import extract_edits, find_fault
from gecp_engine.decoding.vocabulary import Vocabulary
from gecp_torch.pairs import Pair

KIT = Toolkit.create(None)
WORDS = st.lists(st.sampled_from("a cat cats go goes n't , . Zebra".split()), max_size=12)


@pytest.fixture(scope="module", params=["wordpiece", "bytes"])
def vocabulary(request, backbone):
    if request.param == "bytes":
        return Vocabulary.learn("a cat go go , .".split(), 300, spaced=True)
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    return Vocabulary(tokenizer, tokenizer.token_to_id("[UNK]"), spaced=True)


def reading(vocabulary, words, ids, chance=1.0):
    return extract_edits(words, ids, [math.log(chance)] * (len(ids) + 1), vocabulary, KIT)


@given(source=WORDS.filter(bool), target=WORDS)
def test_the_edits_give_what_the_decoder_wrote(vocabulary, source, target):
    source, target = ([w for w in words if vocabulary.knows(w)] for words in (source, target))
    found = reading(vocabulary, source, vocabulary.encode(target))
    assert apply_to_words(source, found.edits) == target
    assert len(found.probabilities) == len(source)


@given(words=st.lists(st.text(min_size=1).filter(lambda w: w.split() == [w]), min_size=1))
def test_a_copy_has_no_edits_whatever_the_tokenizer_loses(vocabulary, words):
    assert reading(vocabulary, words, vocabulary.encode(words)).edits == []


@given(data=st.data(), words=WORDS.filter(bool))
def test_any_output_gives_edits_of_real_words(vocabulary, data, words):
    ids = data.draw(st.lists(st.integers(0, vocabulary.size + 3), max_size=10))
    for word in apply_to_words(words, reading(vocabulary, words, ids).edits):
        assert word.split() == [word]
        assert not any(sign in word for sign in ("\ufffd", "[UNK]", "<unk>", "</s>"))


def test_a_word_that_cannot_be_read_is_not_edited(vocabulary):
    words = ["go", "a", "x" * 500]
    found = reading(vocabulary, words, vocabulary.encode(["goes", "a", "cat"]))
    assert apply_to_words(words, found.edits) == ["goes", "a", "x" * 500]


def test_special_tokens_in_text_are_text(vocabulary):
    for word in ("[SEP]", "</s>"):
        assert vocabulary.end not in vocabulary.pieces(word)


def test_confidence_is_that_of_the_new_subwords_and_the_next(vocabulary):
    ids = vocabulary.encode(["a", "cat", "."])
    assert len(ids) == 3
    replaced = reading(vocabulary, ["a", "go", "."], ids, 0.5)
    assert [edit.confidence for edit in replaced.edits] == [0.25]
    assert replaced.probabilities == [0.5, 0.25, 0.5]
    assert [e.confidence for e in reading(vocabulary, "a cat , .".split(), ids, 0.5).edits] == [0.5]


@pytest.mark.parametrize(
    ("output", "unchanged", "expected"),
    [
        ("abxdef.", "abcdef.", None),
        ("hahahahaha.", "hahahahaha.", None),
        ("abcdcdcdcdef.", "abcdef.", "looping"),
        ("abcdef", "abcdef.", "cut-off"),
        ("abcd.", "abcdefghijklmnop.", "cut-off"),
        ("a.", "abc.", None),
        (".", "abc.", "empty"),
    ],
)
def test_faults(output, unchanged, expected):
    assert find_fault(output.encode(), unchanged.encode()) == expected


@given(source=WORDS.filter(bool), target=WORDS, limit=st.integers(5, 20))
def test_the_parts_of_a_pair_add_up_to_it(source, target, limit):
    pair = Pair(source, KIT.aligner.align(source, target))
    inside = {i for edit in pair.edits for i in range(edit.start + 1, edit.end)}
    found = [pair.chunk(*span) for span in split_into_chunks(source, len, limit, inside)]
    assert [word for part in found for word in part.words] == source
    assert [word for part in found for word in part.target] == target
    assert all(len("".join(source[a:b])) <= limit for a, b in split_into_chunks(source, len, limit))


@pytest.mark.parametrize(
    ("output", "cursors"),
    [("abcd", "bcde"), ("axcd", "bcde"), ("acde", "bdef"), ("axbc", "bccd"), ("acbd", "bdce")],
)
def test_the_cursor_finds_its_place_again_after_an_edit(output, cursors):
    (costs,) = Cursors([list(b"abcdef")]).advance(np.array([[0, *output.encode()]]))
    found = "".join("abcdef"[row.argmin()] for row in costs[1:])
    assert (found[:2], found[-1]) == (cursors[:2], cursors[-1])
