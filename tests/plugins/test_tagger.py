"""The tagger, on a tiny backbone."""

import json
import shutil
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gecp
from gecp.checkpoints.checkpoint import checksums
from gecp.plugin import Checkpoint, Sentence, Toolkit, apply_to_words
from gecp_engine import GAP
from gecp_registry.garbage import size_of
from gecp_tagger import loss
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.heads import GraphHeads, Slots
from gecp_tagger.incremental import IncrementalTagger
from gecp_tagger.items import Item
from gecp_tagger.moves import take_out_moves
from gecp_tagger.network import Network
from gecp_tagger.tags import DELETE, KEEP, REPLACE, SWAP, Tag, TagSet

PHRASES = [
    ("他很。", "他很高兴。"),
    ("我们去公园明天。", "我们明天去公园。"),
    ("她喜欢猫们天书。", "她喜欢这是。"),
    ("你去吗？", "你来了散步吗？"),
]
_WORDS = st.lists(st.sampled_from("我们去公园，"), max_size=12)


@pytest.fixture(scope="module")
def phrase_tagger(train_once, backbone, tmp_path_factory):
    data = tmp_path_factory.mktemp("phrases") / "phrases.tsv"
    data.write_text("".join(f"{a}\t{b}\n{b}\t{b}\n" for a, b in PHRASES), "utf-8")
    settings = {"steps": 150, "threshold": 0.5, "tagger.rounds": 1, "tagger.clean_share": 1}
    settings |= {"tagger.learning_rate": 1e-3, "tagger.draft_share": 1}
    return train_once("phrases", "zh", backbone=backbone, train=data, dev=data, settings=settings)


@pytest.mark.parametrize("engine", ["reference", "float32", "int8"])
def test_one_round_inserts_moves_and_replaces_whole_phrases(phrase_tagger, engine):
    corrector = gecp.load(phrase_tagger, engine=engine)
    sentences = [Sentence(source, tuple(source)) for source, _ in PHRASES]
    answers = corrector._predictor.predict(sentences, 0.4)
    outputs = ["".join(apply_to_words(s.words, e)) for s, e in zip(sentences, answers, strict=True)]
    assert outputs == [target for _, target in PHRASES]


@pytest.mark.parametrize(
    ("source", "target", "tags"),
    [
        ("我学习汉语在北京大学", "我在北京大学学习汉语", {5: Tag((SWAP,), lengths=(4, 5))}),
        ("我会", "我可以", {2: Tag((REPLACE,), "可", ("以",))}),
        # The phrase passes a word that is wrong itself.
        (
            "去公圆玩明天",
            "明天去公园玩",
            {3: Tag((REPLACE,), "园"), 4: Tag((SWAP,), lengths=(4, 2))},
        ),
        # These are two errors, and no move.
        ("吃了饭，就走", "吃饭，就走了", {2: Tag((DELETE,)), 6: Tag(insertion=("了",))}),
    ],
)
def test_tags_of_phrases(source, target, tags):
    assert TagSet(Toolkit.create("zh"), [], phrases=True).tag(source, target) == tags


@given(_WORDS, _WORDS)
def test_moves_and_the_other_edits_account_for_every_word(source, target):
    moves, unmoved = take_out_moves(source, target)
    assert sorted(unmoved) == sorted(target)
    assert all(0 <= start < pivot < end <= len(source) for start, pivot, end in moves)
    assert all(left.end <= right.start for left, right in pairwise(moves))


@pytest.mark.parametrize("engine", ["float32", "int8"])
@given(text=st.text("我们去公园明天他很_ 。", max_size=20))
@settings(max_examples=20)
def test_no_gap_reaches_the_output(phrase_tagger, engine, text):
    (result,) = _loaded(phrase_tagger, engine).correct([text], threshold=0.05)
    assert result.corrected.count("_") <= text.count("_")


_loaded = cache(lambda path, engine: gecp.load(path, engine=engine))


def test_the_tagger_also_trains_on_its_own_drafts(taggers):
    codec = TaggerCodec.read(taggers["zh"], Toolkit.create("zh"))
    network, source, target = Network.load(taggers["zh"], codec), "这是我书。", "这是我的书。"
    items = [Item(source, codec.tags.tag(source, target), target)]
    states, *outputs = loss._loss(network, items)[1]
    slots = Slots(states, *(part.detach().numpy() for part in outputs))
    slots.operations[:] = 0  # The tiny model's other guesses are left out.
    slots.operations[:, KEEP] = 1
    (draft,) = loss._drafts(network, items, slots, count=1)
    assert draft.words == (*"这是我", GAP, *"书。")
    assert draft.tags == {4: Tag((REPLACE,), "的")}


def test_cycles_share_the_frozen_weights_and_each_folder_is_whole(
    backbone, pairs, monkeypatch, tmp_path, cli
):
    monkeypatch.setattr("gecp.checkpoints.sharing.MIN_SIZE", 10_000)
    data = {"train": pairs["zh"], "dev": pairs["zh"], "backbone": backbone}
    run = gecp.train("zh", "csa", settings={"steps": 2, "csa.cycles": 1}, **data)
    base, cycle = (gecp.plugin.find_checkpoint(c.checkpoint).path for c in run.cycles)
    assert (base / "frozen.safetensors").samefile(cycle / "frozen.safetensors")
    assert not (base / "model.safetensors").samefile(cycle / "model.safetensors")
    assert size_of(run.path.parent) < sum(f.stat().st_size for f in run.path.parent.rglob("*.*"))
    expected = gecp.load(run.cycles[1].checkpoint).probabilities(["他很高心。"])
    copy = shutil.copytree(cycle, tmp_path / "copy")
    shutil.rmtree(base)
    shutil.rmtree(cycle)
    assert gecp.load(copy).probabilities(["他很高心。"]) == expected


def test_special_tokens_in_text_are_text(taggers):
    subwords = TaggerCodec.read(taggers["en"], Toolkit.create("en")).subwords
    assert subwords.tokenizer.token_to_id("[SEP]") not in subwords.pieces("[SEP]")


@pytest.mark.parametrize("name", ["labels.json", "model.safetensors", "frozen.safetensors"])
@pytest.mark.parametrize("block", [100, 10**8])
def test_a_changed_file_is_refused_in_one_line(
    taggers, tmp_path, cli, write, monkeypatch, name, block
):
    # A file that is larger than a block is checked while it loads.
    monkeypatch.setattr("gecp.checkpoints.checkpoint._BLOCK", block)
    copy = shutil.copytree(taggers["en"], tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:-9] + b"\0" * 8)
    result = cli("correct", write("in.txt", "Hi.\n"), "--checkpoint", copy)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert f"{name} does not match its checksum" in result.err


def test_weights_that_do_not_fit_the_labels_are_refused(taggers, tmp_path):
    copy = shutil.copytree(taggers["en"], tmp_path / "copy")
    manifest = json.loads((copy / "gecp.json").read_text())
    (copy / "gecp.json").unlink()
    (copy / "labels.json").write_text(
        json.dumps(json.loads((copy / "labels.json").read_bytes())[:-1])
    )
    (copy / "gecp.json").write_text(json.dumps(manifest | {"files": checksums(copy)}))
    with pytest.raises(gecp.GecpError, match=r"insertion\.bias has the shape"):
        gecp.load(copy)


def test_labels_stay_fixed_across_cycles(taggers, write):
    data = write("new.tsv", [("He is teacher.", "He is zebra teacher.")])
    run = gecp.train(start=taggers["en"], method="csa", train=data, dev=data, settings={"steps": 2})
    last = gecp.plugin.find_checkpoint(run.cycles[-1].checkpoint)
    assert len(run.cycles) == 3
    labels = Checkpoint.open(taggers["en"]).manifest.files["labels.json"]
    assert last.manifest.files["labels.json"] == labels


@pytest.mark.parametrize(
    "changed", [{"tokenizer": "jieba"}, {"tagger.precision": "bf16"}, {"tagger.precision": "int8"}]
)
def test_other_tokens_and_precisions_train_too(backbone, pairs, changed):
    settings = {"steps": 80, "tagger.learning_rate": 3e-3, **changed}
    run = gecp.train("zh", backbone=backbone, train=pairs["zh"], dev=pairs["zh"], settings=settings)
    assert run.dev.value > 0.5


def test_rereading_every_word_is_reading_the_sentence(taggers, monkeypatch):
    """So the cache and its mask are right, and only the words left out make a difference."""
    texts = ["She go to to school and have cat in Monday.", "I have cat.", "We planted three tree."]
    whole, rereading = (gecp.load(taggers["en"], engine="float32") for _ in range(2))
    rereading._predictor._incremental = rereading._predictor._heads
    monkeypatch.setattr("gecp_tagger.incremental.NEAR", 99)
    ours, theirs = (
        [edit for result in own.correct(texts, threshold=0.1) for edit in result.edits]
        for own in (rereading, whole)
    )
    assert [e.replacement for e in ours] == [e.replacement for e in theirs] != []
    assert [e.confidence for e in ours] == pytest.approx([e.confidence for e in theirs], abs=1e-4)


def test_a_word_that_is_reread_sees_the_rest_of_its_sentence(taggers, monkeypatch):
    predictor = gecp.load(taggers["en"], engine="float32")._predictor
    reads, read = [], GraphHeads.read
    monkeypatch.setattr(GraphHeads, "read", lambda *a: reads.append(read(*a)) or reads[-1])
    tagger = IncrementalTagger(predictor._codec, predictor._heads, threshold=9)
    other, words = ("He", "is"), tuple("I like very it much in Monday .".split())
    tagger({0: other, 1: words})
    tagger._lines[1].cells[3].column = None
    tagger({1: words})
    first, again = (slots.operations for slots, _ in reads)
    assert again == pytest.approx(first[[1 + len(other) + 3]], abs=1e-5)
    tagger({1: (*words[:6], "on", "Monday", ".")})
    assert len(reads[-1][0].operations) == 5
