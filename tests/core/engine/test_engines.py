"""The engines agree, convert once, and export."""

import json
import shutil
from functools import cache

import pytest
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

import gecp
from gecp_engine import graph_cache as graphs
from gecp_engine.batching import Batching
from gecp_engine.engines import announce_torch
from gecp_engine.graphs.builder import Graph
from support import python

every_model = pytest.mark.parametrize("model", ["tagger", "seq2seq", "esdesc"])
TEXTS = st.lists(
    st.lists(st.sampled_from("She go home I have a cat to in Monday Zq .".split()), min_size=1).map(
        " ".join
    ),
    min_size=1,
    max_size=4,
)
load = cache(gecp.load)


def edits(corrector, texts):
    return [edit for result in corrector.correct(texts, threshold=0.05) for edit in result.edits]


@every_model
@settings(max_examples=15)
@given(texts=TEXTS)
def test_the_float32_graphs_give_the_references_edits(trained, model, texts):
    ours, plain = (
        edits(load(trained(model, "en"), engine=e), texts) for e in ("float32", "reference")
    )
    assert [(e.start, e.end, e.replacement) for e in ours] == [
        (e.start, e.end, e.replacement) for e in plain
    ]
    assert [e.confidence for e in ours] == pytest.approx([e.confidence for e in plain], abs=1e-3)


@every_model
@pytest.mark.parametrize("engine", ["int8", "torch", "bf16"])
def test_every_engine_corrects(trained, pairs, monkeypatch, model, engine):
    folder = trained(model, "en")
    monkeypatch.setattr("gecp_torch.devices.has_fast_bf16", lambda: engine == "bf16")
    assert gecp.evaluate(folder, pairs["en"], engine=engine.replace("bf16", "torch")).value == 1


@every_model
def test_in_int8_a_sentence_does_not_depend_on_its_batch(trained, model):
    texts = ["She go home.", "We like three cat very much in Monday and to to school.", "Zq"]
    together = edits(gecp.load(trained(model, "en")), texts)
    alone = [edit for text in texts for edit in edits(gecp.load(trained(model, "en")), [text])]
    assert [e.confidence for e in together] == pytest.approx(
        [e.confidence for e in alone], abs=1e-4
    )


@given(st.lists(st.integers(1, 50)), st.none() | st.integers(1, 99), st.none() | st.integers(1, 9))
def test_batches_keep_every_result_in_its_place(lengths, tokens, size):
    for batching in (Batching(tokens), Batching(tokens, 3), Batching(tokens, 3, halving=True)):
        assert batching.map(list, lengths, size) == list(range(len(lengths)))


@pytest.mark.parametrize("workers", [1, 2, 4])
@pytest.mark.parametrize(
    ("lengths", "sizes"),
    [([10] * 5, [5]), ([10] * 20 + [20] * 10, [10, 20]), ([10] * 250, [50, 100, 100])],
)
def test_a_few_sentences_make_two_even_batches(workers, lengths, sizes):
    seen = []
    Batching(1000, workers, halving=True).map(lambda own: seen.append(len(own)) or own, lengths)
    assert sorted(seen) == sizes


def test_the_reference_reads_32_sentences_at_a_time_in_order():
    batches = []
    Batching(None).map(lambda batch: batches.append(batch) or batch, range(40, 0, -1))
    assert batches == [[*range(32)], [*range(32, 40)]]


def test_a_checkpoint_is_converted_once_and_only_a_few_are_kept(
    taggers, home, tmp_path, monkeypatch
):
    saved, save = [], Graph.save
    monkeypatch.setattr(Graph, "save", lambda g, **out: saved.append(g) or save(g, **out))
    monkeypatch.setattr(graphs, "MAX_CACHED", 2)
    copies = [shutil.copytree(taggers["en"], tmp_path / name) for name in "abc"]
    counts = []
    for index in (0, 0, 1, 0, 2, 0, 1):
        gecp.load(copies[index])
        counts.append(len(saved) // 3)
    assert counts == [1, 1, 2, 2, 3, 3, 4]
    assert len(list((home / "cache" / "graphs").iterdir())) == 2


def test_without_a_cache_it_warns_and_corrects(taggers, home, cli, write):
    home.write_text("a file, where the folder should be")
    result = cli("correct", write("in.txt", "She go home.\n"), "--checkpoint", taggers["en"])
    assert result.out == "She goes home.\n"
    assert "converted again each time" in result.err


def test_a_damaged_cache_says_what_to_delete(taggers, home):
    gecp.load(taggers["en"])
    next(home.rglob("slots.onnx")).write_bytes(b"junk")
    with pytest.raises(gecp.GecpError, match="Delete its folder"):
        gecp.load(taggers["en"])


def tiny_t5(encoder_decoders, folder, kind="t5", **changes):
    """Import a T5 with random weights. Its distances reach the last bucket within a sentence."""
    old = transformers.AutoConfig.from_pretrained(encoder_decoders["t5"])
    keys = "vocab_size d_model d_ff num_heads pad_token_id eos_token_id decoder_start_token_id"
    sizes = {key: getattr(old, key) for key in keys.split()} | {"d_kv": 8, "num_layers": 2}
    sizes |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}
    config = transformers.AutoConfig.for_model(kind, num_decoder_layers=1, **sizes, **changes)
    transformers.set_seed(0)
    shutil.copytree(encoder_decoders["t5"], folder)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    model.shared.weight.data *= 0.05  # Otherwise it would be certain to repeat its input.
    model.save_pretrained(folder)
    return gecp.import_checkpoint("transformers", folder, "en").path


@pytest.mark.parametrize(
    "changes",
    [{}, {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}, {"kind": "mt5"}],
)
def test_each_kind_of_t5_has_graphs_that_equal_torch(encoder_decoders, tmp_path, changes):
    folder = tiny_t5(encoder_decoders, tmp_path / "t5", **changes)
    texts = ["She go home and we planted three tree in Monday to school very much", "I have cat"]
    ours, plain = (
        [nbest[0].score for nbest in gecp.load(folder, engine=engine).alternatives(texts, 1)]
        for engine in ("float32", "reference")
    )
    assert ours == pytest.approx(plain, rel=1e-5) and max(plain) < -1
    assert gecp.load(gecp.export(folder, tmp_path / "out").path).correct(texts)


def test_a_network_without_graphs_runs_in_torch_and_says_so(encoder_decoders, cli, write, tmp_path):
    folder = tiny_t5(encoder_decoders, tmp_path / "t5", feed_forward_proj="gated-silu")
    command = "correct", write("in.txt", "She go home.\n"), "--checkpoint", folder
    announce_torch.cache_clear()
    result = cli(*command)
    assert (result.status, "no int8 engine for a T5 with gated-silu" in result.err) == (0, True)
    assert "cannot run a T5" in cli(*command, "--engine", "int8").err
    assert "cannot run a T5" in cli("export", folder, "--out", tmp_path / "out").err
    assert not (tmp_path / "out").exists()


WITHOUT_TORCH = """
import os, sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "accelerate", "onnx", "safetensors"]))
os.environ.pop("ORT_DISABLE_TELEMETRY", None)

class Guard:
    def find_spec(self, name, *_):
        assert name != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"

sys.meta_path.insert(0, Guard())
from gecp.cli import main
main()
"""


@every_model
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_an_export_corrects_without_torch(trained, cli, pairs, tmp_path, home, model, lang):
    folder, out = trained(model, lang), tmp_path / "new" / "export"
    result = cli("export", folder, "--out", out, "--json").json
    assert result == {
        "checkpoint": json.loads((out / "gecp.json").read_text())["id"],
        "path": str(out),
    }
    assert not list(out.rglob("*.safetensors"))
    needed = (out / "requirements.txt").read_text()
    assert ("onnxruntime" in needed, "torch" in needed) == (True, False)
    shutil.rmtree(home)
    moved, example = out.rename(tmp_path / "moved"), next(iter(gecp.read_corpus(pairs[lang])))
    done = python("-c", WITHOUT_TORCH, "correct", "--checkpoint", moved, input=example.source)
    assert done.stdout == example.references[0], done.stderr
    assert gecp.evaluate(moved, pairs[lang]).value == 1


def test_what_an_export_cannot_do_is_refused(taggers, train_dictionary, cli, write, tmp_path):
    out, text = gecp.export(taggers["en"], tmp_path / "out").path, write("in.txt", "Hi.\n")
    for command, message in [
        (("export", taggers["en"], "--out", out), "is not an empty folder"),
        (("export", taggers["en"], "--out", text), "is not an empty folder"),
        (("export", out, "--out", tmp_path / "again"), "an export already"),
        (("export", train_dictionary().path, "--out", tmp_path / "again"), "has no export"),
        (("train", "--from", out), "An export cannot be trained"),
        (("correct", text, "--checkpoint", out, "--engine", "torch"), "only the int8 engine"),
        (("correct", text, "--checkpoint", out, "--engine", "int9"), "Did you mean 'int8'?"),
    ]:
        result = cli(*command)
        assert (result.status, message in result.err) == (2, True), result.err
