"""The dictionary mends what a decoder writes for a misspelt word."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.plugin import TokenEdit, Toolkit
from gecp.text.edits import apply_to_words
from gecp_engine.decoding.extraction import Extraction
from gecp_engine.decoding.respelling import respell
from gecp_engine.decoding.vocabulary import Vocabulary

ENGLISH = Toolkit.create("en")
VOCABULARY = Vocabulary.learn(["per", "films", "a", "lot"] * 9, 300, spaced=True)


def mended(old, new, confidence):
    words = old.split()
    edit = TokenEdit(0, len(words), tuple(new.split()), "R", confidence)
    edits = list(respell(words, [edit], ENGLISH.language, VOCABULARY))
    return " ".join(apply_to_words(words, edits)), [edit.confidence for edit in edits]


@pytest.mark.parametrize(
    ("old", "new", "confidence", "expected"),
    [
        ("dificult", "humiliating", 0.3, ("difficult", [0.8])),
        ("importatnt breacks down", "segregation", 0.1, ("important breaks down", [0.8, 0.8])),
        ("apokalyspe", "", 0.1, ("apocalypse", [0.5])),
        ("fims", "flicks", 0.4, ("films", [0.8])),
        ("vechile", "vehicles", 0.2, ("vehicle", [0.5])),
        ("tecnology", "Technology", 0.6, ("Technology", [0.6])),
        ("recieving", "recieved", 0.2, ("receiving", [0.8])),
    ],
)
def test_a_misspelt_word_gets_the_nearest_or_the_decoders_like_one(old, new, confidence, expected):
    assert mended(old, new, confidence) == expected


@pytest.mark.parametrize(
    ("old", "new", "confidence"),
    [
        ("bestest", "best", 0.9),
        ("alot", "a lot", 0.3),
        ("dont", "do n't", 0.3),
        ("Dificult", "Hard", 0.3),
        ("per", "", 0.3),
        ("colour", "shade", 0.3),
        ("qqqqzzzz", "nothing", 0.3),
    ],
)
def test_other_edits_stay_the_decoders(old, new, confidence):
    assert mended(old, new, confidence) == (new, [confidence])


@given(*[st.lists(st.sampled_from(["dificult", "a", "teh", "house", ",", "好"]), max_size=6)] * 2)
def test_respellings_stay_in_order_and_within_the_decoders_edits(words, written):
    edits = [
        TokenEdit(e.start, e.end, e.words, e.type, 0.1)
        for e in ENGLISH.aligner.align(words, written)
    ]
    found = list(respell(words, edits, ENGLISH.language, VOCABULARY))
    places = [place for edit in found for place in (edit.start, edit.end)]
    assert places == sorted(places)
    assert all(any(e.start <= own.start <= own.end <= e.end for e in edits) for own in found)


@pytest.mark.parametrize(("respell", "word"), [(True, "difficult"), (False, "tree")])
def test_a_decoding_setting_switches_it(seq2seqs, monkeypatch, respell, word):
    guess = Extraction([TokenEdit(2, 3, ("tree",), "R", 0.3)], [])
    monkeypatch.setattr("gecp_engine.decoding.rewriter.extract_edits", lambda *_: guess)
    monkeypatch.setattr("gecp_engine.decoding.rewriter.find_fault", lambda *_: None)
    corrector = gecp.load(seq2seqs("bart"), decoding={"respell": respell})
    assert corrector.correct(["He is dificult."], threshold=0)[0].corrected == f"He is {word}."
