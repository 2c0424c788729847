"""The seq2seq architecture: its networks, its search and what it offers beyond edits."""

import json
import math
import shutil
from itertools import product

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import gecp
from gecp.checkpoints.checkpoint import checksums
from gecp.plugin import Toolkit
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.search import beam_search
from gecp_engine.decoding.values import Decoding, Source
from gecp_torch.encoder_decoder.loading import load_rewriter
from gecp_torch.encoder_decoder.model import EncoderDecoder, read_network
from gecp_torch.encoder_decoder.options import EncoderDecoderOptions
from support import EXACT_ENGINES, NETWORKS

every_network = pytest.mark.parametrize("name", NETWORKS)


def read_encoder_decoder(path):
    codec = Codec.read(path, Toolkit.create("en"))
    return EncoderDecoder(codec, read_network(path, codec.config.shape).eval())


def sources_of(encoder_decoder, *texts):
    return [encoder_decoder.codec.encode_source(text.split()) for text in texts]


@every_network
@pytest.mark.parametrize("beam", [1, 3])
def test_every_network_learns_the_pairs(seq2seqs, pairs, name, beam):
    assert gecp.evaluate(seq2seqs(name), pairs["en"], decoding={"beam": beam}).value == 1


@pytest.mark.parametrize(("name", "engine"), EXACT_ENGINES)
def test_search_gives_the_probabilities_of_teacher_forcing(seq2seqs, name, engine):
    """So the cache, its reordering and the padding change nothing."""
    encoder_decoder = read_encoder_decoder(seq2seqs(name))
    sources = sources_of(encoder_decoder, "I go to school .", "We like three cat very much", "He")
    rewriter = load_rewriter(seq2seqs(name), Toolkit.create("en"), engine)
    rewriter.decoding = Decoding(beam=4)
    found = rewriter.generate(sources, count=3)
    loss = encoder_decoder.prepare_loss(EncoderDecoderOptions(sampled_subwords=0), [])
    encoder_decoder.network.eval()
    for source, hypotheses in zip(sources, found, strict=True):
        assert len({hypothesis.ids for hypothesis in hypotheses}) == 3
        assert hypotheses == sorted(hypotheses, reverse=True)
        for best in hypotheses:
            forced = -loss([(source, best.ids)]).item() * len(best.ids)
            assert best.score == pytest.approx(forced, abs=5e-3)


@pytest.mark.parametrize("name", ["bert", "bart", "t5"])
def test_a_sampled_vocabulary_of_every_subword_gives_the_full_loss(seq2seqs, name):
    encoder_decoder = read_encoder_decoder(seq2seqs(name))
    network, sources = encoder_decoder.network, sources_of(encoder_decoder, "She go home .")
    network.prepare(EncoderDecoderOptions())
    assert name == "bert" or network._scale is not None
    network.eval()
    tokens, subset = torch.tensor([[2, 7, 9]]), torch.arange(encoder_decoder.codec.vocabulary.size)
    full, sampled = (network.step(network.start(sources), tokens, own) for own in (None, subset))
    assert torch.allclose(full, sampled, atol=1e-4)


@pytest.mark.parametrize("name", ["bart", "t5"])
def test_greedy_decoding_equals_that_of_transformers(seq2seqs, name):
    encoder_decoder = read_encoder_decoder(seq2seqs(name))
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(seq2seqs(name))
    first = encoder_decoder.codec.decoder_start
    rewriter = load_rewriter(seq2seqs(name), Toolkit.create("en"), "reference")
    for source in sources_of(encoder_decoder, "She go home .", "They like a tree in school ."):
        ((ours,),) = rewriter.generate([source])
        theirs = model.generate(
            torch.tensor([source.ids]),
            decoder_input_ids=torch.tensor([first]),
            max_new_tokens=len(ours.ids) + 1,
        )
        assert theirs[0, len(first) :].tolist()[: len(ours.ids)] == list(ours.ids)


class Chain:
    """A network whose next token depends only on the last one. Token 0 ends the output."""

    def __init__(self, seed):
        self.table = torch.randn(3, 3, generator=torch.Generator().manual_seed(seed)).log_softmax(
            -1
        )

    def start(self, sources):
        return self

    def keep(self, rows, accepted):
        pass

    def best(self, tokens, count):
        return [list(enumerate(self.table[row[-1]].tolist())) for row in tokens]


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_outputs(seed):
    network = Chain(seed)
    outputs = [(*body, 0) for size in range(4) for body in product((1, 2), repeat=size)]
    outputs += product((1, 2), repeat=4)

    def score(ids):
        return sum(network.table[a, b].item() for a, b in zip((1, *ids), ids, strict=False))

    (found,) = beam_search(network, [Source((1,), (0,))], [1], 0, [4], Decoding(beam=64), count=3)
    expected = sorted(map(score, outputs), reverse=True)[:3]
    assert [hypothesis.score for hypothesis in found] == pytest.approx(expected)


def test_the_noisy_beam_varies_with_its_seed_and_not_with_the_batch(seq2seqs):
    texts = ["She go home.", "I have cat.", "We meet in Monday."]

    def outputs(seed, size):
        decoding = {"beam": 4, "noise": 30, "seed": seed, "batch_size": size}
        results = gecp.load(seq2seqs("bert"), decoding=decoding).correct(texts, threshold=0)
        return tuple(result.corrected for result in results)

    assert outputs(1, 1) == outputs(1, 3)
    assert len({outputs(seed, 3) for seed in range(4)}) > 1


def test_n_best_lists_join_the_sentences_of_a_line(seq2seqs, cli, write):
    text = write("in.txt", "She go home. I have cat.\n\n")
    first, blank = cli(
        "correct", text, "--checkpoint", seq2seqs("bert"), "--nbest", 4, "--json"
    ).json
    found = first["alternatives"]
    assert found[0]["corrected"] == "She goes home. I have a cat."
    assert 1 < len(found) == len({each["corrected"] for each in found})
    scores = [each["score"] for each in found]
    assert scores == sorted(scores, reverse=True)
    assert sum(map(math.exp, scores)) <= 1
    assert blank["alternatives"] == [{"source": "", "corrected": "", "edits": [], "score": 0}]


def test_each_source_word_gets_a_probability(seq2seqs):
    corrector = gecp.load(seq2seqs("bert"))
    (words,) = corrector.probabilities(["She go home."])
    assert [(w.text, w.start) for w in words] == [("She", 0), ("go", 4), ("home", 7), (".", 11)]
    assert all(0.5 < word.probability <= 1 for word in words)
    assert words[1].probability == corrector.correct(["She go home."])[0].edits[0].confidence


def test_unusable_output_keeps_the_source_and_is_counted(backbone, pairs, cli, write):
    settings = {"steps": 1, "seq2seq.network": "transformer", "seq2seq.size": "tiny"}
    run = gecp.train("en", model="seq2seq", train=pairs["en"], dev=pairs["en"], settings=settings)
    text = "She go home.\nI have cat.\n"
    result = cli("correct", write("in.txt", text), "--checkpoint", run.path, "--threshold", 0)
    assert result.out == text
    assert "Kept the source in place of unusable output: 2 looping." in result.err


def test_the_beam_is_stored_with_a_score(seq2seqs, pairs, cli):
    checkpoint = json.loads((seq2seqs("bert") / "gecp.json").read_text())["id"]
    cli("evaluate", seq2seqs("bert"), "--data", pairs["en"], "--beam", 3)
    assert [s["beam"] for s in cli("registry", "show", checkpoint, "--json").json["scores"]] == [3]


@pytest.mark.parametrize(
    ("model", "flags", "message"),
    [
        ("tagger", ["--beam", 2], "The tagger model has no decoding settings. Leave out beam."),
        ("tagger", ["--nbest", 2], "has no n-best lists"),
        ("seq2seq", ["--beam", 0], "The setting beam cannot be 0"),
        ("seq2seq", ["--nbest", 999], "Ask for 1 to 64 alternatives"),
        ("seq2seq", ["--set", "baem=2"], "Did you mean 'beam'?"),
    ],
)
def test_wrong_decoding_settings_are_refused(trained, cli, write, model, flags, message):
    result = cli("correct", write("in.txt", "Hi.\n"), "--checkpoint", trained(model, "en"), *flags)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("model", "settings"), [("tagger", {}), ("seq2seq", {"seq2seq.network": "bert-fuse"})]
)
def test_an_encoder_decoder_is_refused_as_an_encoder(encoder_decoders, pairs, model, settings):
    bart = encoder_decoders["bart"]
    with pytest.raises(gecp.GecpError, match="BERT-like encoder"):
        gecp.train("en", model=model, backbone=bart, train=pairs["en"], settings=settings)


@pytest.mark.parametrize("name", ["bart", "transformer"])
def test_a_missing_weight_is_refused(seq2seqs, tmp_path, name):
    copy = shutil.copytree(seq2seqs(name), tmp_path / "copy")
    manifest = json.loads((copy / "gecp.json").read_text())
    (copy / "gecp.json").unlink()
    weights = load_file(seq2seqs(name) / "model.safetensors")
    lost = next(key for key in weights if "decoder" in key and key.endswith("bias"))
    save_file({k: v for k, v in weights.items() if k != lost}, copy / "model.safetensors")
    (copy / "gecp.json").write_text(json.dumps(manifest | {"files": checksums(copy)}))
    with pytest.raises(gecp.GecpError, match=lost):
        gecp.load(copy)
