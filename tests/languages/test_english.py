import pytest

import gecp
from gecp.plugin import Toolkit
from gecp_en.inflection import inflect


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I can't, and he won’t.", "I ca n't , and he wo n’t ."),
        ("Dr. Lee's well-known at 5 o'clock!", "Dr. Lee 's well - known at 5 o'clock !"),
        ("We cannot pay $3,000.50, e.g. today...", "We can not pay $ 3,000.50 , e.g. today ..."),
        ("'Go' (see http://a.org/b).", "' Go ' ( see http://a.org/b ) ."),
    ],
)
def test_tokens(text, tokens):
    kit = Toolkit.create("en")
    assert kit.words(text) == kit.words(tokens) == tokens.split()


def test_sentences_do_not_end_at_abbreviations_or_initials():
    line = 'Mr. J. Lee paid 3.5 dollars, e.g. Monday. "Why?" she said. So did I. Go!'
    ends = Toolkit.create("en").language.sentence_ends(line)
    assert [line[end:].split()[0] for end in ends] == ['"Why?"', "So", "Go!"]


@pytest.mark.parametrize(
    ("word", "tag", "form"),
    [
        ("go", "VBZ", "goes"),
        ("Went", "VBN", "Gone"),
        ("walk", "VBN", "walked"),
        ("child", "NNS", "children"),
        ("big", "JJR", "bigger"),
        ("the", "NNS", None),
    ],
)
def test_inflection(word, tag, form):
    assert inflect(word, tag) == form


@pytest.mark.parametrize(
    ("source", "target", "edits"),
    [
        (
            "He eat it in park.",
            "He ate it in a park.",
            [("eat", "ate", "R:VERB:FORM"), ("", "a ", "M:DET")],
        ),
        ("I recieve it", "I receive it", [("recieve", "receive", "R:SPELL")]),
        ("Come in Monday", "Come on Monday", [("in", "on", "R:PREP")]),
        ("I very like it", "I like it very", [("very like it", "like it very", "R:WO")]),
        ("It is alot", "It is a lot", [("alot", "a lot", "R:ORTH")]),
    ],
)
def test_alignment(source, target, edits):
    found = gecp.align(source, target, "en")
    found = [(source[e.start : e.end], e.replacement, e.type) for e in found]
    assert found == edits
