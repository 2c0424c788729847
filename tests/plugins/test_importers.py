"""Checkpoints of other toolkits, with random weights. tests/real has those of real fairseq."""

import argparse
import os
import shutil

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import gecp
from gecp.plugin import Toolkit
from gecp.testing import ImporterContract
from gecp.text.edits import apply_to_words
from gecp_engine.decoding.codec import Codec
from gecp_engine.decoding.extraction import extract_edits
from gecp_engine.decoding.text_vocabulary import TextVocabulary
from gecp_engine.decoding.vocabulary import Vocabulary
from gecp_gector.labels import KEEP, Labels

KIT = Toolkit.create("en")
WORDS = "She go goes home . We planted three tree trees a cat".split()
LABELS = [KEEP, "$DELETE", "$APPEND_a", "$REPLACE_on", "$TRANSFORM_VERB_VB_VBZ", "$MERGE_SPACE"]
LABELS += ["$TRANSFORM_AGREEMENT_PLURAL", "$TRANSFORM_SPLIT_HYPHEN", "@@UNKNOWN@@", "@@PADDING@@"]


def fairseq_state(width=8):
    """In the layout of fairseq 0.6: fused attention, numbered norms, and `args`."""
    shapes = {
        f"{side}.embed_tokens.weight": (len(WORDS) + 4, width) for side in ("encoder", "decoder")
    }
    norms = {
        "encoder": ["layer_norms.0", "layer_norms.1"],
        "decoder": ["self_attn_layer_norm", "encoder_attn_layer_norm", "final_layer_norm"],
    }
    for side, attentions in {"encoder": ["self"], "decoder": ["self", "encoder"]}.items():
        own = {f"{norm}.": (width,) for norm in norms[side]} | {
            "fc1.": (16, width),
            "fc2.": (width, 16),
        }
        for name in attentions:
            own |= {
                f"{name}_attn.in_proj_": (3 * width, width),
                f"{name}_attn.out_proj.": (width, width),
            }
        for name, shape in own.items():
            shapes |= {
                f"{side}.layers.0.{name}weight": shape,
                f"{side}.layers.0.{name}bias": shape[:1],
            }
    shapes |= {"decoder.embed_out": (len(WORDS) + 4, width), "decoder.version": (1,)}
    generator = torch.Generator().manual_seed(0)
    weights = {
        name: torch.randn(shape, generator=generator).half() for name, shape in shapes.items()
    }
    args = argparse.Namespace(
        arch="transformer", encoder_attention_heads=2, decoder_attention_heads=2
    )
    return {"model": weights, "args": args}


@pytest.fixture
def fairseq(tmp_path, write):
    write("dict.txt", "".join(f"{word} 1\n" for word in WORDS))
    torch.save(fairseq_state(), tmp_path / "model.pt")
    return tmp_path / "model.pt"


def test_torchs_old_format_gives_the_same_checkpoint_or_names_a_version_that_reads_it(fairseq):
    new = gecp.import_checkpoint("fairseq", fairseq, "en")
    torch.save(
        torch.load(fairseq, weights_only=False), fairseq, _use_new_zipfile_serialization=False
    )
    if torch.__version__ < "2.16":
        assert gecp.import_checkpoint("fairseq", fairseq, "en").digest == new.digest
    else:
        with pytest.raises(gecp.GecpError, match=r"before torch 1\.6.*where torch 2\.13"):
            gecp.import_checkpoint("fairseq", fairseq, "en")


@pytest.fixture
def gector(tmp_path, write, backbone):
    """Its path and settings, and the encoder and heads in it."""
    torch.manual_seed(0)
    encoder = transformers.AutoModel.from_pretrained(backbone).eval()
    encoder.resize_token_embeddings(encoder.config.vocab_size + 1, mean_resizing=False)
    heads = {"labels": torch.nn.Linear(32, len(LABELS)), "detect": torch.nn.Linear(32, 4)}
    modules = {f"tag_{name}_projection_layer._module": head for name, head in heads.items()}
    modules["text_field_embedder.token_embedder_bert.bert_model"] = encoder
    state = {f"{n}.{k}": t for n, module in modules.items() for k, t in module.state_dict().items()}
    torch.save(state, tmp_path / "model.th")
    write("labels.txt", "\n".join(LABELS))
    write("verb-form-vocab.txt", "go_goes:VB_VBZ\ngo_gos:VB_VBZ\n")
    return tmp_path / "model.th", {"backbone": str(backbone)}, encoder, heads


class TestFairseq(ImporterContract):
    name = "fairseq"

    @pytest.fixture
    def source(self, fairseq):
        return fairseq, {}


class TestGector(ImporterContract):
    name = "gector"

    @pytest.fixture
    def source(self, gector):
        return gector[:2]


class TestTransformers(ImporterContract):
    name = "transformers"

    @pytest.fixture(params=["bart", "t5"])
    def source(self, encoder_decoders, request):
        return encoder_decoders[request.param], {"prefix": "fix: "}


class Trap:
    def __init__(self, call, path):
        self.reduced = call, (str(path),)

    def __reduce__(self):
        return self.reduced


@pytest.mark.parametrize("call", [os.mkdir, shutil.rmtree])
@pytest.mark.parametrize("importer", ["fairseq", "gector", "transformers"])
def test_a_pickle_runs_no_code(cli, fairseq, tmp_path, importer, call, encoder_decoders, home):
    (kept := tmp_path / "kept").mkdir()
    if importer == "transformers":
        ignored = shutil.ignore_patterns("*.safetensors")
        fairseq = shutil.copytree(encoder_decoders["t5"], tmp_path / "t5", ignore=ignored)
    trap = Trap(call, kept / "made" if call is os.mkdir else kept)
    file = fairseq / "pytorch_model.bin" if importer == "transformers" else fairseq
    torch.save(fairseq_state() | {"extra": trap}, file)
    assert cli("import", importer, fairseq, "--lang", "en").status == 2
    assert list(kept.iterdir()) == list((home / "imports").iterdir()) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s["model"].update({"decoder.copy_attn.weight": torch.ones(1)}), "unexpected"),
        (lambda s: s["model"].pop("decoder.layers.0.fc2.bias"), "fc2.bias is missing"),
        (lambda s: s["model"].pop("encoder.embed_tokens.weight"), "lacks"),
        (lambda s: s.pop("args"), "both `args` and `cfg`"),
        (lambda s: vars(s["args"]).update(activation_fn="tanh"), "activation is tanh"),
    ],
)
def test_another_architecture_is_refused_and_never_loaded_in_part(fairseq, change, message):
    change(state := fairseq_state())
    torch.save(state, fairseq)
    with pytest.raises(gecp.GecpError, match=message):
        gecp.import_checkpoint("fairseq", fairseq, "en")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1\n", "16 source tokens, and the dictionary gives 5"),
        ("a 1\nb\n", "line 2"),
        ("a@@ 1\nb 1\n", "Give --codes"),
        ("▁a 1\nb 1\n", "SentencePiece"),
    ],
)
def test_a_dictionary_that_does_not_fit_says_why(cli, fairseq, write, text, message):
    result = cli("import", "fairseq", fairseq, "--lang", "en", "--dictionary", write("d", text))
    assert result.status == 2
    assert message in result.err


def test_a_dictionary_saved_on_windows_gives_the_same_checkpoint(fairseq, write):
    other = write("other.txt", "".join(f"{word} 1\r\n" for word in WORDS).encode("utf-16"))
    first = gecp.import_checkpoint("fairseq", fairseq.parent, "en")
    second = gecp.import_checkpoint("fairseq", fairseq, "en", settings={"dictionary": str(other)})
    assert first.digest == second.digest
    with pytest.raises(gecp.GecpError, match="Give --checkpoint"):
        gecp.load("best")


def test_an_import_is_the_same_network_as_a_graph_and_can_be_exported(fairseq, tmp_path):
    imported = gecp.import_checkpoint("fairseq", fairseq, "en")
    torch_run, graph_run = (
        gecp.load(imported.id, engine=engine).alternatives(["She go home ."], 1, tokenized=True)
        for engine in ("reference", "float32")
    )
    assert graph_run[0][0].score == pytest.approx(torch_run[0][0].score, abs=1e-2)
    assert gecp.load(gecp.export(imported.id, tmp_path / "out").path).correct(["She go."])


def test_the_network_reads_the_prompt_and_prose_as_its_tokenizer_would(encoder_decoders):
    folder = encoder_decoders["t5"]
    imported = gecp.import_checkpoint("transformers", folder, "en", settings={"prefix": "a cat: "})
    source = Codec.read(imported.path, KIT).encode_source(KIT.words("She go home."))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    assert list(source.ids) == tokenizer("a cat: She go home.").input_ids
    assert source.unchanged == tokenizer("She go home.").input_ids[1:]


@pytest.fixture(scope="module", params=["wordpiece", "bytes"])
def vocabulary(request, backbone):
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    if request.param == "bytes":
        return TextVocabulary(Vocabulary.learn(WORDS, 300, True).tokenizer, 0, KIT, "prose")
    return TextVocabulary(tokenizer, tokenizer.token_to_id("[UNK]"), KIT, "prose")


def edits_for(vocabulary, words, ids):
    found = extract_edits(words, ids, [0.0] * (len(ids) + 1), vocabulary, KIT)
    assert len(found.probabilities) == len(words)
    return found.edits


SENTENCES = st.lists(st.sampled_from(WORDS[:4] + WORDS[5:]), min_size=1, max_size=8)
ANY_WORDS = st.lists(st.text(min_size=1).filter(lambda w: w.split() == [w]), min_size=1)


@given(source=SENTENCES, target=SENTENCES)
def test_the_edits_give_the_text_that_was_written(vocabulary, source, target):
    source, target = [*source, "."], [*target, "."]
    assert (
        apply_to_words(source, edits_for(vocabulary, source, vocabulary.encode(target))) == target
    )


@given(words=ANY_WORDS, data=st.data())
def test_what_the_tokenizer_loses_is_never_edited_or_written(vocabulary, words, data):
    assert edits_for(vocabulary, words, vocabulary.encode(words)) == []
    ids = data.draw(st.lists(st.integers(0, vocabulary.size - 1), max_size=10))
    new = {word for edit in edits_for(vocabulary, words, ids) for word in edit.words} - set(words)
    assert all(word.split() == [word] and "\ufffd" not in word for word in new)


def test_an_edit_beside_a_lost_word_is_made(vocabulary):
    words = ["Łódź", "go", "x" * 200, "."]
    edits = edits_for(vocabulary, words, vocabulary.encode(["Łódź", "goes", "x" * 200, "."]))
    assert apply_to_words(words, edits) == ["Łódź", "goes", "x" * 200, "."]


def test_gector_reads_start_without_cls_and_gates_by_the_threshold(gector, backbone):
    path, settings, encoder, heads = gector
    words, tokenizer = (
        ["We", "go", "homeward"],
        transformers.AutoTokenizer.from_pretrained(backbone),
    )
    pieces = [tokenizer(word, add_special_tokens=False).input_ids[:5] for word in words]
    ids = [len(tokenizer), *(piece for own in pieces for piece in own)]
    states = encoder(torch.tensor([ids])).last_hidden_state[0, :4]
    chances = heads["labels"](states).softmax(-1)
    error = heads["detect"](states).softmax(-1)[:, 1].max().item()

    own = settings | {"rounds": 1, "keep_bias": 0}
    corrector = gecp.load(
        gecp.import_checkpoint("gector", path, "en", settings=own).id, engine="reference"
    )
    found = corrector.probabilities([" ".join(words)], tokenized=True)[0]
    assert [w.probability for w in found] == pytest.approx(
        chances.max(-1).values[1:].tolist(), abs=1e-5
    )
    assert corrector.correct([" ".join(words)], tokenized=True, threshold=0)[0].edits
    assert not corrector.correct([" ".join(words)], tokenized=True, threshold=error + 1e-3)[0].edits
    keeping = gecp.import_checkpoint("gector", path, "en", settings=own | {"keep_bias": 1})
    assert not gecp.load(keeping.id).correct([" ".join(words)], threshold=0)[0].edits


def test_gector_learns_every_kind_of_label(gector, write):
    rows = [
        ("She go home", "She goes home"),
        ("I have cat", "I have a cat"),
        ("three tree", "three trees"),
    ]
    rows += [
        ("to to school", "to school"),
        ("meet in Monday", "meet on Monday"),
        ("a t home", "at home"),
    ]
    data = write("pairs.tsv", rows)
    clean = write("clean.tsv", [(right, right) for _, right in rows])
    start = gecp.import_checkpoint("gector", gector[0], "en", settings=gector[1]).id
    settings = {"steps": 150, "gector.learning_rate": 5e-3, "gector.clean_share": 1}
    run = gecp.train(start=start, train=[data, clean], dev=data, settings=settings)
    results = gecp.load(run.checkpoint).correct([wrong for wrong, _ in rows])
    assert [result.corrected for result in results] == [right for _, right in rows]


@pytest.mark.parametrize(
    ("source", "target", "label"),
    [
        ("well-known", "well known", "$TRANSFORM_SPLIT_HYPHEN"),
        ("go", "goes", "$TRANSFORM_VERB_VB_VBZ"),
    ],
)
def test_a_transform_is_preferred_to_a_replacement(source, target, label):
    labels = Labels(LABELS, {"go VB_VBZ": "goes"}, KIT.language)
    assert labels.derive([source], target.split()) == [KEEP, label]
    assert labels.apply(label, source) == target.split()


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("labels.txt", "\n".join(LABELS[:-1]), "9 labels, and the checkpoint 10"),
        ("labels.txt", "CORRECT\n", "line 1"),
        ("verb-form-vocab.txt", "go goes\n", "line 1"),
    ],
)
def test_gectors_files_must_fit(gector, write, file, text, message):
    write(file, text)
    with pytest.raises(gecp.GecpError, match=message):
        gecp.import_checkpoint("gector", gector[0], "en", settings=gector[1])


def test_gector_has_graphs_and_an_export(gector, tmp_path):
    imported = gecp.import_checkpoint("gector", gector[0], "en", settings=gector[1])
    exported, texts = gecp.export(imported.id, tmp_path / "out"), ["We go homeward", "She go"]

    def probabilities(ref, engine):
        return [
            w.probability for s in gecp.load(ref, engine=engine).probabilities(texts) for w in s
        ]

    expected = probabilities(imported.id, "reference")
    assert probabilities(imported.id, "float32") == pytest.approx(expected, abs=1e-5)
    assert probabilities(exported.path, "int8") == pytest.approx(expected, abs=0.02)
