"""ESD+ESC: spans, marks, the detector alone, and the gating variant."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gecp
from gecp.plugin import LevenshteinAligner, Toolkit
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.rewriter import Rewriter
from gecp_engine.decoding.values import Hypothesis
from gecp_esdesc.marks import encode_spans, find_span, group_spans
from gecp_esdesc.spans import gold_flags, sampled_flags, to_spans
from gecp_torch.pairs import Pair
from support import by_heart

WORDS = st.lists(st.sampled_from("a cat go goes to . home".split()), max_size=30)


@pytest.fixture(scope="module")
def codec(trained):
    return Codec.read(trained("esdesc", "en") / "corrector", Toolkit.create("en"))


def pair_of(source, target):
    return Pair(source, LevenshteinAligner().align(source, target))


@pytest.mark.parametrize(
    ("source", "target", "spans"),
    [
        ("a b c d", "a x y d", [(1, 3)]),
        ("a b c", "a x b c", [(1, 2)]),
        ("a b c", "a b c x", [(2, 3)]),
        ("a b c", "b c", [(0, 1)]),
        ("a b c", "a b c", []),
    ],
)
def test_an_edit_flags_its_words_and_an_insertion_its_neighbour(source, target, spans):
    assert to_spans(gold_flags(pair_of(source.split(), target.split()))) == spans


@given(source=WORDS.filter(bool), target=WORDS, seed=st.integers())
def test_the_corrected_spans_give_the_target(codec, source, target, seed):
    pair, encode = pair_of(source, target), codec.vocabulary.encode
    spans = to_spans(gold_flags(pair) | sampled_flags(len(source), Random(seed)))
    rebuilt, position = [], 0
    for group in group_spans(codec, spans):
        _, output = encode_spans(codec, pair, group)
        for number, (start, end) in enumerate(group):
            first, last = find_span(codec, output, number)
            rebuilt += encode(source[position:start]) + output[first:last]
            position = end
    assert rebuilt + encode(source[position:]) == encode(target)


@pytest.mark.parametrize(
    ("output", "corrected", "faults"),
    [
        ("<1 goes >1 <2 a cat >2", "She goes and have a cat", {}),
        ("<2 a cat >2 <1 goes >1", "She goes and have a cat", {}),
        ("<1 goes >1", "She goes and have cat", {"malformed": 1}),
        ("<1 goes <2 a cat >2", "She go and have a cat", {"malformed": 1}),
        ("<1 goes <2 >1 a cat >2", "She go and have cat", {"malformed": 1}),
        (">1 goes <1 <2 a cat >2 >2", "She go and have cat", {"malformed": 1}),
        ("<1 goes >1 <2 a a a a a a cat >2", "She go and have cat", {"looping": 1}),
    ],
)
def test_a_malformed_mark_leaves_its_span_unchanged(
    trained, codec, monkeypatch, output, corrected, faults
):
    words = codec.vocabulary
    marks = {mark: [words.size + n] for n, mark in enumerate(["<1", ">1", "<2", ">2"])}
    ids = (*(i for w in output.split() for i in marks.get(w) or words.pieces(w)), words.end)
    corrector = gecp.load(trained("esdesc", "en"))
    monkeypatch.setattr(corrector._predictor._tagger, "_tag_batch", lambda _: [[0, 1, 0, 0, 1]])
    monkeypatch.setattr(Rewriter, "generate", lambda *_: [[Hypothesis(0, ids, (0,) * len(ids))]])
    assert corrector.correct(["She go and have cat"])[0].corrected == corrected
    assert corrector.faults == faults


@pytest.mark.parametrize(("name", "variant"), [("bert", "gate"), ("bart", "spans")])
def test_only_flagged_sentences_reach_the_corrector(
    backbone, encoder_decoders, pairs, monkeypatch, variant, name
):
    settings = by_heart("esdesc", 250, variant=variant, detector=str(backbone), sampled_share=0.1)
    data = {
        "train": pairs["en"],
        "dev": pairs["en"],
        "backbone": encoder_decoders.get(name, backbone),
    }
    corrector = gecp.load(gecp.train("en", model="esdesc", settings=settings, **data).path)
    asked, generate = [], Rewriter.generate
    monkeypatch.setattr(
        Rewriter, "generate", lambda g, s, *a: asked.extend(s) or generate(g, s, *a)
    )
    results = corrector.correct(["He is a teacher.", "We meet in Monday."])
    assert [result.corrected for result in results] == ["He is a teacher.", "We meet on Monday."]
    assert [len(source.draft) for source in asked] == [4 if variant == "spans" else 6]


def test_a_checkpoint_keeps_its_variant(trained, pairs):
    with pytest.raises(gecp.GecpError, match=r"Leave out esdesc\.variant"):
        gecp.train(
            start=trained("esdesc", "en"), train=pairs["en"], settings={"esdesc.variant": "gate"}
        )


def test_the_detector_marks_words_alone(trained, cli, write):
    command = "detect", write("in.txt", "She go home.\n\n"), "--checkpoint", trained("esdesc", "en")
    assert cli(*command).out == "She [go] home.\n\n"
    first, blank = cli(*command, "--json").json
    assert [(word["text"], word["start"], word["end"]) for word in first["words"]] == [("go", 4, 6)]
    assert blank == {"source": "", "words": []}


@pytest.mark.parametrize(
    ("lang", "source", "edits"),
    [
        ("en", "She go home .", [(1, 2, "goes", 0), (3, 4, "!", 0)]),
        ("zh", "我门 去 公园 。", [(0, 1, "我们", 0), (3, 4, "！", 0)]),
    ],
)
def test_the_detector_is_scored_on_the_golds_tokens(trained, cli, gold, lang, source, edits):
    command = "detect", "--gold", gold((source, *edits)), "--checkpoint", trained("esdesc", lang)
    result = cli(*command, "--json").json
    assert [result[key] for key in ("metric", "tp", "fp", "fn")] == ["detection", 1, 0, 1]


def test_a_model_without_a_detector_says_so(trained, cli, write):
    result = cli("detect", write("in.txt", "Hi.\n"), "--checkpoint", trained("tagger", "en"))
    assert (result.status, "has no detector" in result.err) == (2, True)
