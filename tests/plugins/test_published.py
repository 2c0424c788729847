"""Published correctors by name, and tiny models in their layouts."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
import transformers

import gecp
import gecp_en.published
from gecp.plugin import Toolkit, catalog, validate_options
from gecp.testing import ImporterContract
from gecp_engine.decoding.codec import Codec
from gecp_gector.labels import Labels
from support.published import write_hub_gector


def probabilities(checkpoint, words):
    corrector = gecp.load(checkpoint.id, engine="reference")
    return [w.probability for w in corrector.probabilities([" ".join(words)], tokenized=True)[0]]


def test_every_listed_corrector_has_valid_settings_and_a_way_to_get_it(cli):
    listed = cli("models", "--json").json
    assert {row["lang"] for row in listed} == {"en", "zh"}
    for row in listed:
        validate_options(catalog().load("importer", row["importer"]).options, row["settings"])
        assert bool(row["source"]) != bool(row["download"])
        assert catalog().specs("corrector")[row["name"]].languages == (row["lang"],)
        assert row["name"] not in catalog().specs("importer")
    chinese = cli("models", "--lang", "zh").out
    assert "macbert4csc" in chinese and "coedit" not in chinese


def test_a_name_supplies_the_source_the_prompt_and_the_licence(cli, encoder_decoders, monkeypatch):
    tiny = replace(gecp_en.published.VENNIFY_T5, source=str(encoder_decoders["t5"]))
    monkeypatch.setattr(gecp_en.published, "VENNIFY_T5", tiny)
    for flags, prefix in ([], "grammar: "), (["--prefix", "fix: "], "fix: "):
        path = cli("import", "vennify-t5", *flags, "--json").json["path"]
        checkpoint = gecp.plugin.find_checkpoint(path)
        assert Codec.read(checkpoint.path, Toolkit.create("en")).config.prefix == prefix
        assert checkpoint.manifest.corpora[0].licence == "CC BY-NC-SA 4.0"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["coedit"], "Did you mean 'coedit-large'"),
        (["grammarly-roberta"], "Download roberta_1_gectorv2.th"),
        (["macbert4csc", "--lang", "en"], "Unknown en corrector"),
        (["fairseq", "model.pt"], "--lang"),
        (["fairseq", "--lang", "en"], "path"),
    ],
)
def test_an_incomplete_import_says_what_is_missing(cli, arguments, message):
    result = cli("import", *arguments)
    assert result.status == 2
    assert message in result.err


class TestHubGector(ImporterContract):
    name = "gector"

    @pytest.fixture
    def source(self, backbone, tmp_path):
        write_hub_gector(backbone, tmp_path / "hub")
        return tmp_path / "hub", {}


@pytest.mark.parametrize("format", ["safetensors", "torch"])
def test_a_hub_gector_reads_start_between_cls_and_sep(backbone, tmp_path, format):
    tokenizer, modules = write_hub_gector(backbone, folder := tmp_path / "hub")
    if format == "torch":
        (folder / "model.safetensors").unlink()
        torch.save(modules.state_dict(), folder / "pytorch_model.bin")
    words = ["We", "go", "homewardbound", "."]
    batch = tokenizer(["$START", *words], is_split_into_words=True, return_tensors="pt")
    firsts = [batch.word_ids().index(number) for number in range(1, len(words) + 1)]
    states = modules["bert"](batch.input_ids).last_hidden_state[0, firsts]
    wanted = modules["label_proj_layer"](states).softmax(-1).max(-1).values.tolist()
    imported = gecp.import_checkpoint("gector", folder, "en")
    assert probabilities(imported, words) == pytest.approx(wanted, abs=1e-5)


def test_a_folder_of_another_kind_is_no_gector(backbone):
    with pytest.raises(gecp.GecpError, match="no model of the gector package"):
        gecp.import_checkpoint("gector", backbone, "en")


def test_without_gectors_table_the_language_inflects_verbs():
    labels = Labels([], None, Toolkit.create("en").language)
    assert labels.apply("$TRANSFORM_VERB_VB_VBZ", "go") == ["goes"]
    assert labels.apply("$TRANSFORM_VERB_VBZ_VBN", "takes") == ["taken"]
    assert labels.apply("$TRANSFORM_VERB_VB_VBZ", "xyzzy") == ["xyzzy"]


def test_mucgecs_seq2edit_reads_start_as_one_unknown_subword(backbone, tmp_path, write):
    torch.manual_seed(0)
    encoder = transformers.AutoModel.from_pretrained(backbone).eval()
    head = torch.nn.Linear(32, 3)
    modules = {
        "text_field_embedder.token_embedder_bert.transformer_model": encoder,
        "tag_labels_projection_layer._module": head,
        "tag_detect_projection_layer._module": torch.nn.Linear(32, 4),
    }
    state = {f"{n}.{k}": t for n, module in modules.items() for k, t in module.state_dict().items()}
    torch.save(state, tmp_path / "model.th")
    write("labels.txt", "$KEEP\n$DELETE\n$APPEND_##s\n")
    # Its backbone's folder has only a vocabulary, and a configuration without a model type.
    (tmp_path / "struct").mkdir()
    ids = transformers.AutoTokenizer.from_pretrained(backbone).get_vocab()
    write("struct/vocab.txt", "\n".join(sorted(ids, key=ids.get)))
    config = encoder.config.to_diff_dict()
    write("struct/config.json", json.dumps({k: config[k] for k in config.keys() - {"model_type"}}))

    settings = {"backbone": str(tmp_path / "struct")}
    imported = gecp.import_checkpoint("mucgec-seq2edit", tmp_path / "model.th", settings=settings)
    words = [*"我门去", "A"]
    states = encoder(torch.tensor([[ids[word] for word in ("[UNK]", *words)]])).last_hidden_state
    wanted = head(states[0, 1:]).softmax(-1).max(-1).values.tolist()
    assert probabilities(imported, words) == pytest.approx(wanted, abs=1e-5)
    assert imported.manifest.threshold == 0
    assert "##" not in (imported.path / "gector.json").read_text("utf-8")


@pytest.mark.parametrize("writes_bos", [True, False])
def test_a_chinese_bart_gives_its_own_output_with_or_without_cls(
    encoder_decoders, tmp_path, writes_bos
):
    folder = shutil.copytree(encoder_decoders["bart"], tmp_path / "bart")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.BartForConditionalGeneration.from_pretrained(folder)
    sources, targets = ["我门去公园。", "他很高心。"], ["我们去公园。", "他很高兴。"]
    ids, labels = (tokenizer(t, return_tensors="pt", padding=True) for t in (sources, targets))
    labels = labels.input_ids.masked_fill(labels.attention_mask == 0, -100)[:, not writes_bos :]
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(60):
        optimizer.zero_grad()
        model(ids.input_ids, ids.attention_mask, labels=labels.contiguous()).loss.backward()
        optimizer.step()
    model.save_pretrained(folder)
    written = model.eval().generate(ids.input_ids, attention_mask=ids.attention_mask, max_length=20)
    decoded = tokenizer.batch_decode(written, skip_special_tokens=True)
    assert [text.replace(" ", "") for text in decoded] == targets
    imported = gecp.import_checkpoint("nasgec-learner", folder)
    assert Codec.read(imported.path, Toolkit.create("zh")).config.bos == writes_bos
    for engine in ("reference", "float32"):
        assert [
            c.corrected for c in gecp.load(imported.id, engine=engine).correct(sources)
        ] == targets


class TestMaskedLm(ImporterContract):
    name = "masked-lm"

    @pytest.fixture
    def source(self, backbone):
        return backbone, {}


@pytest.mark.parametrize(
    ("favoured", "output"), [("们", "们𠮷"), ("[UNK]", "门𠮷"), ("##s", "门𠮷")]
)
def test_a_masked_lm_writes_only_whole_words_and_leaves_unknown_ones(
    backbone, tmp_path, favoured, output
):
    folder = shutil.copytree(backbone, tmp_path / "bert")
    model = transformers.BertForMaskedLM.from_pretrained(folder)
    vocabulary = transformers.AutoTokenizer.from_pretrained(folder).get_vocab()
    model.get_output_embeddings().bias.data[vocabulary[favoured]] = 20
    model.save_pretrained(folder)
    imported = gecp.import_checkpoint("macbert4csc", folder)
    assert gecp.load(imported.id).correct(["门𠮷"])[0].corrected == output
    assert imported.manifest.threshold == 0.7


def test_a_masked_lm_learns_to_respell(backbone, pairs):
    start = gecp.import_checkpoint("masked-lm", backbone, "zh").id
    settings = {"steps": 100, "masked-lm": {"learning_rate": 5e-3, "clean_share": 1}}
    run = gecp.train(start=start, train=pairs["zh"], dev=pairs["zh"], settings=settings)
    results = gecp.load(run.checkpoint).correct(["我门去公园。", "这是我书。"])
    assert [result.corrected for result in results] == ["我们去公园。", "这是我书。"]
