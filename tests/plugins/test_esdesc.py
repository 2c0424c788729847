"""ESD+ESC: spans, marks, the detector alone, and the gating variant."""

from dataclasses import replace
from functools import cache
from random import Random

import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

import gecp
from gecp.plugin import LevenshteinAligner, TokenEdit, Toolkit
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.rewriter import Rewriter
from gecp_engine.decoding.values import Decoding, Hypothesis
from gecp_esdesc.config import read_detector_files
from gecp_esdesc.marks import encode_spans, find_span, group_spans, marked_source
from gecp_esdesc.spans import Marking, gold_flags, sampled_flags, to_spans
from gecp_torch.encoder_decoder import load_rewriter
from gecp_torch.pairs import Pair
from support import by_heart

WORDS = st.lists(st.sampled_from("a cat go goes to . home".split()), max_size=30)


@pytest.fixture(scope="module")
def codec(trained):
    return Codec.read(trained("esdesc", "en") / "corrector", Toolkit.create("en"))


def ids_of(codec, text):
    words = codec.vocabulary
    marks = {mark: [words.size + n] for n, mark in enumerate(["<1", ">1", "<2", ">2"])}
    return [i for word in text.split() for i in marks.get(word) or words.pieces(word)]


def with_context(codec, context):
    changes = {"context": context, "trailing_marks": context and codec.config.trailing_marks}
    return replace(codec, config=codec.config.model_copy(update=changes))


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


@given(source=WORDS.filter(bool), target=WORDS, seed=st.integers(), context=st.booleans())
def test_the_corrected_spans_give_the_target(codec, source, target, seed, context):
    codec = with_context(codec, context)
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


@given(words=WORDS.filter(bool), rng=st.randoms())
def test_trailing_marks_change_the_encoders_input_and_not_the_draft(codec, words, rng):
    spans, size = to_spans(sampled_flags(len(words), rng)), codec.vocabulary.size
    configs = (codec.config.model_copy(update={"trailing_marks": it}) for it in (False, True))
    inline, trailing = (marked_source(replace(codec, config=c), words, spans) for c in configs)
    assert trailing.unchanged == inline.unchanged
    assert list(trailing.ids[1:-1]) == [*codec.vocabulary.encode(words), size, size + 1]


@given(source=WORDS.filter(bool), target=WORDS, rng=st.randoms())
def test_with_context_the_corrector_learns_every_edit_whatever_is_flagged(
    codec, source, target, rng
):
    pair, vocabulary = pair_of(source, target), codec.vocabulary
    spans = Marking(True, 0.3, 0.5, 0.5).spans(pair, [rng.random() ** 4 for _ in source], rng)
    for group in [[], *group_spans(codec, spans)]:
        _, output = encode_spans(codec, pair, group)
        assert [i for i in output if i < vocabulary.size] == codec.encode_target(target)
        assert sum(i >= vocabulary.size for i in output) == 2 * len(group)


@pytest.mark.parametrize(
    ("context", "spans"), [(True, [(0, 1), (2, 4)]), (False, [(0, 1), (2, 4), (5, 6)])]
)
def test_only_without_context_are_undetected_errors_marked(context, spans):
    pair = Pair("a cat go to home !".split(), [TokenEdit(2, 4, ("goes",)), TokenEdit(5, 6, (".",))])
    assert Marking(context, 0.3, 0).spans(pair, [0.9, 0, 0, 0.9, 0, 0], Random(0)) == spans


def test_only_false_alarms_are_ever_left_unmarked():
    pair = Pair("a cat go home".split(), [TokenEdit(2, 3, ("goes",))])
    assert Marking(True, 0.3, 0, 0).spans(pair, [0.9, 0, 0.9, 0], Random(0)) == [(2, 3)]


@cache
def rewriter(folder, engine):
    return load_rewriter(folder, Toolkit.create("en"), engine)


@pytest.mark.parametrize("beam", [1, 3])
@settings(max_examples=12)
@given(sentences=st.lists(WORDS.filter(bool), min_size=1, max_size=6), seed=st.integers())
def test_a_batch_with_context_decodes_as_its_sentences_do_alone(trained, beam, sentences, seed):
    folder, rng = trained("esdesc", "en") / "corrector", Random(seed)
    graph, plain = (rewriter(folder, engine) for engine in ("float32", "reference"))
    graph.decoding = plain.decoding = Decoding(beam=beam)
    spans = [to_spans(sampled_flags(len(words), rng)) for words in sentences]
    sources = [marked_source(plain.codec, *both) for both in zip(sentences, spans, strict=True)]
    for source, (ours,) in zip(sources, graph.generate(sources), strict=True):
        ((alone,),) = plain.generate([source])
        assert ours.ids == alone.ids
        assert ours.log_probs == pytest.approx(alone.log_probs, abs=2e-3)
        closing, parts = plain.codec.span_context(source)
        starts = [0, *(place + 1 for place, token in enumerate(ours.ids) if token == closing)]
        for start, part in zip(starts, parts, strict=False):
            assert ours.ids[start : start + len(part)] == part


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
        ("She <1 goes >1 and have <1 a cat >1", "She goes and have a cat", {}),
        ("She <1 goes >1 and have <1 a cat", "She goes and have cat", {"malformed": 1}),
        ("She <1 <1 goes >1 and have <1 a cat >1", "She go and have a cat", {"malformed": 1}),
    ],
)
def test_a_malformed_mark_leaves_its_span_unchanged(
    trained, codec, monkeypatch, output, corrected, faults
):
    ids = (*ids_of(codec, output), codec.vocabulary.end)
    corrector = gecp.load(trained("esdesc", "en"))
    corrector._predictor._corrector.codec = with_context(codec, output.startswith("She"))
    monkeypatch.setattr(corrector._predictor._tagger, "_tag_batch", lambda _: [[0, 1, 0, 0, 1]])
    monkeypatch.setattr(Rewriter, "generate", lambda *_: [[Hypothesis(0, ids, (0,) * len(ids))]])
    assert corrector.correct(["She go and have cat"])[0].corrected == corrected
    assert corrector.faults == faults


@pytest.mark.parametrize(
    ("name", "options", "read"),
    [("bert", {"variant": "gate"}, 6), ("bart", {"context": False}, 4), ("bart", {}, 8)],
)
def test_only_flagged_sentences_reach_the_corrector(
    backbone, encoder_decoders, pairs, monkeypatch, name, options, read
):
    settings = by_heart("esdesc", 250, detector=str(backbone), sampled_share=0.1, **options)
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
    assert [len(source.draft) for source in asked] == [read]


@pytest.mark.parametrize(
    ("options", "is_shared"), [({}, True), ({"shared": False}, False), ({"context": False}, False)]
)
def test_equal_encoders_are_one_in_every_stage_unless_told(backbone, pairs, options, is_shared):
    data = dict.fromkeys(("train", "tune", "dev"), pairs["zh"])
    settings = by_heart("esdesc", 3, **options)
    run = gecp.train("zh", model="esdesc", backbone=backbone, settings=settings, **data)
    detector, corrector = (
        load_file(run.path / part / "model.safetensors") for part in ("detector", "corrector")
    )
    name = "encoder.layer.0.output.dense.weight"
    assert (detector[f"encoder.{name}"] == corrector[f"bert.{name}"]).all() == is_shared
    assert read_detector_files(run.path / "detector")[0].cutoff == (0.1 if is_shared else 0.3)


@pytest.mark.parametrize("variant", ["spans", "gate"])
def test_a_shared_encoder_reads_each_batch_once(backbone, pairs, monkeypatch, variant):
    passes, forward = [], transformers.BertModel.forward
    monkeypatch.setattr(
        transformers.BertModel,
        "forward",
        lambda model, **inputs: passes.append(model.training) or forward(model, **inputs),
    )
    data, settings = dict.fromkeys(("train", "dev"), pairs["zh"]), {"esdesc.variant": variant}
    gecp.train("zh", model="esdesc", backbone=backbone, settings=settings | {"steps": 3}, **data)
    assert sum(passes) == 3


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
