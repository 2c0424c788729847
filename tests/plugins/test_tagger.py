"""The tagger, on a tiny backbone."""

import json
import shutil

import pytest

import gecp
from gecp.checkpoints.checkpoint import checksums
from gecp.plugin import Checkpoint, Toolkit
from gecp_tagger.codec import TaggerCodec
from gecp_tagger.heads import GraphHeads
from gecp_tagger.incremental import IncrementalTagger


@pytest.mark.parametrize(("rounds", "output"), [(1, "他很高。"), (4, "他很高兴。")])
def test_a_longer_insertion_takes_a_round_for_each_word(backbone, write, rounds, output):
    data = write(
        "steps.tsv", [(source, "他很高兴。") for source in ("他很。", "他很高。", "他很高兴。")]
    )
    settings = {"steps": 100, "tagger.learning_rate": 3e-3, "tagger.clean_share": 1}
    settings["tagger.rounds"] = rounds
    run = gecp.train("zh", backbone=backbone, train=data, dev=data, settings=settings)
    (result,) = gecp.load(run.path).correct(["他很。"])
    assert (result.corrected, len(result.edits)) == (output, 1)


def test_special_tokens_in_text_are_text(taggers):
    subwords = TaggerCodec.read(taggers["en"], Toolkit.create("en")).subwords
    assert subwords.tokenizer.token_to_id("[SEP]") not in subwords.pieces("[SEP]")


@pytest.mark.parametrize("name", ["labels.json", "model.safetensors"])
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


@pytest.mark.parametrize("settings", [{"tokenizer": "jieba"}, {"tagger.precision": "bf16"}])
def test_other_tokens_and_precision_train_too(backbone, pairs, settings):
    settings = {"steps": 80, "tagger.learning_rate": 3e-3, **settings}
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
