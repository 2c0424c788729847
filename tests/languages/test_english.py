from importlib.util import find_spec

import pytest

import gecp
from gecp.plugin import TokenEdit, Toolkit
from gecp_en import dictionary, errant_aligner
from gecp_en.inflection import TAGS, inflect
from gecp_en.libraries import hidden_module
from support.dictionary import corrector


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I can't, and he won’t.", "I ca n't , and he wo n’t ."),
        ("Dr. Lee's well-known at 5 o'clock!", "Dr. Lee 's well - known at 5 o'clock !"),
        ("We cannot pay $3,000.50, e.g. today...", "We can not pay $ 3,000.50 , e.g. today ..."),
        ("'Go' (see http://a.org/b).", "' Go ' ( see http://a.org/b ) ."),
    ],
)
def test_clitics_and_punctuation_are_separate_tokens(text, tokens):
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
def test_a_word_is_inflected_in_its_case(word, tag, form):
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
def test_edits_get_coarse_error_types(source, target, edits):
    found = gecp.align(source, target, "en")
    found = [(source[e.start : e.end], e.replacement, e.type) for e in found]
    assert found == edits


@pytest.mark.external
def test_errant_aligns_and_types():
    edits = gecp.align("He have three cat.", "He has three cats.", "en", aligner="errant")
    assert [edit.type for edit in edits] == ["R:VERB:SVA", "R:NOUN:NUM"]


@pytest.mark.external
def test_a_models_edits_get_errants_types():
    table = {"very": "", "have": "has", "cat": "cats"}
    (result,) = corrector("en", table).correct(["Very well, he very often have three cat."])
    assert [edit.type for edit in result.edits] == ["U:ADV", "R:VERB:SVA", "R:NOUN:NUM"]


@pytest.mark.external
def test_errant_lets_go_of_the_words_that_it_has_met(monkeypatch):
    aligner = errant_aligner.ErrantAligner()
    aligner.align(["A", "qwertyx"], ["A", "word"])
    assert "qwertyx" in aligner._annotator().nlp.vocab
    monkeypatch.setattr(errant_aligner, "MAX_VOCABULARY", 0)
    assert "qwertyx" not in aligner._annotator().nlp.vocab
    (edit,) = aligner.align(["He", "have", "it"], ["He", "has", "it"])
    assert edit.type == "R:VERB:SVA"


def test_without_the_spacy_model_types_are_coarse_and_that_is_said_once(
    monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr("gecp_en.language.local_errant", errant_aligner.local_errant)
    monkeypatch.setattr(errant_aligner, "MODEL", "no_such_model")
    monkeypatch.setenv("GECP_SPACY_MODEL", str(tmp_path))
    untyped = gecp.Corrector(Untyped(), Toolkit.create("en"))
    results = untyped.correct(["He have it.", "She have it."])
    assert [result.edits[0].type for result in results] == ["R:VERB:FORM"] * 2
    assert capsys.readouterr().err.count("coarse types") == 1
    advice = "GECP_SPACY_MODEL" if find_spec("errant") else "Install gecp's `errant` extra"
    with pytest.raises(gecp.GecpError, match=advice):
        gecp.align("a", "b", "en", aligner="errant")


class Untyped:
    def predict(self, sentences, threshold):
        return [[TokenEdit(1, 2, ("has",))] for _ in sentences]


def test_the_dictionary_reads_as_its_library_does():
    with hidden_module("spacy"):
        import lemminflect

    overridden = [
        line for name in ("lemma", "infl") for line in dictionary._lines(f"{name}_overrides.csv")
    ]
    lines = [*dictionary._lines("lemma_lu.csv.gz")[::29], *overridden, *dictionary._AUXILIARIES]
    words = {word for line in lines if (word := line.split(",")[0].lower()).isalpha()}
    assert len(words) > 2000
    for word in words:
        assert dictionary.lemmas(word) == lemminflect.getAllLemmas(word), word
        theirs = {tag: forms[0] for tag, forms in lemminflect.getAllInflections(word).items()}
        ours = dictionary.inflections(word)
        assert [*map(ours.get, TAGS)] == [*map(theirs.get, TAGS)], word
