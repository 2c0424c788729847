import gc
import json
import os
import secrets
import string
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from sqlalchemy import create_engine, make_url

import gecp
from gecp.cli import main
from gecp.extensions.catalog import catalog
from gecp_engine.engines import announce_torch
from support import BASELINES, NETWORKS, ROOT, by_heart, install_plugin

settings.register_profile(
    "gecp",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("gecp")

PAIRS = {
    "en": [
        ("She go home.", "She goes home."),
        ("We planted three tree.", "We planted three trees."),
        ("He is a teacher.", "He is a teacher."),
        ("I have cat.", "I have a cat."),
        ("They came to to school.", "They came to school."),
        ("I like very it much.", "I like it very much."),
        ("We meet in Monday.", "We meet on Monday."),
    ],
    "zh": [
        ("我门去公园。", "我们去公园。"),
        ("他很高心。", "他很高兴。"),
        ("今天天气很好。", "今天天气很好。"),
        ("这是我书。", "这是我的书。"),
        ("她来了了。", "她来了。"),
        ("你欢喜猫吗？", "你喜欢猫吗？"),
    ],
}


def pytest_collection_finish():
    """Spare the garbage collector from scanning all of torch and transformers again and again."""
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def dictionary_plugin(tmp_path_factory):
    """Installs the dictionary model as an outside plugin, for child processes too."""
    site = tmp_path_factory.mktemp("site")
    install_plugin(site, "dictionary", "support.dictionary")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        patch.setenv("PYTHONPATH", os.pathsep.join([str(site), str(ROOT / "tests")]))
        patch.setenv("GECP_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("GECP_DATABASE_URL", raising=False)
        catalog.cache_clear()
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GECP_HOME", str(tmp_path / "home"))
    announce_torch.cache_clear()
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def coarse_types(request, monkeypatch):
    """English edits get the same types whether or not this machine has spaCy's model."""
    if not request.node.get_closest_marker("external"):
        monkeypatch.setattr("gecp_en.language.local_errant", lambda folder: None)


@pytest.fixture
def gold(write):
    """Writes an M2 file from blocks of a source and (start, end, correction, annotator) edits."""

    def write_gold(*blocks):
        lines = []
        for source, *edits in blocks:
            lines.append(f"S {source}")
            for start, end, correction, annotator, *kind in edits:
                fields = f"{start} {end}", *(kind or "X"), correction, "REQUIRED", "-NONE-"
                lines.append(f"A {'|||'.join(fields)}|||{annotator}")
            lines.append("")
        return write("gold.m2", "\n".join(lines))

    return write_gold


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsysbinary):
    def run(*arguments):
        capsysbinary.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Result(stop.value.code or 0, out, err.decode())

    return run


@pytest.fixture
def write(tmp_path):
    """Writes bytes, text, or rows of tab-separated fields."""

    def write_file(name, content):
        if isinstance(content, list):
            content = "".join("\t".join(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def pairs(tmp_path_factory):
    """For each language, a small corpus."""
    folder = tmp_path_factory.mktemp("pairs")
    for lang, rows in PAIRS.items():
        (folder / f"{lang}.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    return {lang: folder / f"{lang}.tsv" for lang in PAIRS}


@pytest.fixture
def train_dictionary(pairs):
    def train(lang="en", method="supervised", **arguments):
        data = {"train": pairs[lang], "dev": pairs[lang]}
        if method == "csa":  # A table of words would learn wrong entries from attacked sources.
            arguments["settings"] = {"csa.attacked": 0} | arguments.get("settings", {})
        return gecp.train(lang, method, **{"model": "dictionary", **data, **arguments})

    return train


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """A tiny BERT with random weights, which knows the characters and words of the pairs."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    text = " ".join(text for rows in PAIRS.values() for row in rows for text in row)
    words = [word.strip(".") for word in text.split() if word.isascii()]
    pieces = [f"##{letter}" for letter in string.ascii_letters]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    symbols = [*text.replace(" ", ""), *string.ascii_letters, *string.punctuation, *"，散步到"]
    vocabulary = {w: i for i, w in enumerate(dict.fromkeys(special + words + symbols + pieces))}
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
    )
    folder = tmp_path_factory.mktemp("backbone")
    torch.manual_seed(0)
    BertForMaskedLM(config).save_pretrained(folder)
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def taggers(trained):
    """For each language, the folder of a tiny tagger that has learned the pairs by heart."""
    return {lang: trained("tagger", lang) for lang in PAIRS}


@pytest.fixture(scope="session")
def encoder_decoders(backbone, tmp_path_factory):
    """The folders of a tiny BART and a tiny T5, with random weights and that BERT's tokenizer."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone)
    shared = {"vocab_size": len(tokenizer), "d_model": 32, "pad_token_id": 0, "eos_token_id": 3}
    sides = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    configs = {
        "bart": transformers.BartConfig(
            **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sides.items()},
            **shared,
            bos_token_id=2,
            decoder_start_token_id=3,
            max_position_embeddings=128,
            init_std=0.2,
        ),
        "t5": transformers.T5Config(
            **shared, d_kv=16, d_ff=64, num_layers=1, num_heads=2, decoder_start_token_id=0
        ),
    }
    folders = {name: tmp_path_factory.mktemp(name) for name in configs}
    torch.manual_seed(0)
    for name, config in configs.items():
        transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders


@pytest.fixture(scope="session")
def train_once(dictionary_plugin, tmp_path_factory):
    """Trains a named model once for all of pytest's workers, outside the asking test's home."""
    root = tmp_path_factory.getbasetemp()
    root = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "trained"
    root.mkdir(exist_ok=True)

    def train(key, *arguments, **named):
        with FileLock(root / f"{key}.lock"), pytest.MonkeyPatch.context() as patch:
            patch.setenv("GECP_HOME", str(root / key))
            patch.delenv("GECP_DATABASE_URL", raising=False)
            if not (link := root / f"{key}.link").exists():
                link.symlink_to(gecp.train(*arguments, **named).path)
            return link.resolve()

    return train


@pytest.fixture(scope="session")
def trained(train_once, backbone, pairs, tmp_path_factory):
    """Gives the folder of a tiny model of any architecture that has learned the pairs by heart."""

    @cache
    def folder(model, lang):
        data = {"train": pairs[lang], "dev": pairs[lang], "backbone": backbone}
        settings = by_heart(model)
        if model in ("tagger", *BASELINES):
            # It cannot generalise, so it must also see that the targets need no further round.
            clean = tmp_path_factory.mktemp("clean") / "clean.tsv"
            clean.write_text("".join(f"{right}\t{right}\n" for _, right in PAIRS[lang]), "utf-8")
            data["train"] = [pairs[lang], clean]
        if model == "tagger":
            settings = {"steps": 200, "tagger.learning_rate": 3e-3, "tagger.clean_share": 1}
        return train_once(f"{model}-{lang}", lang, model=model, settings=settings, **data)

    return folder


@pytest.fixture(scope="session")
def seq2seqs(train_once, backbone, encoder_decoders, pairs):
    """Gives the folder of a tiny English seq2seq, for each name in `NETWORKS`."""

    @cache
    def train(name):
        data = {"train": pairs["en"], "dev": pairs["en"]}
        settings = by_heart("seq2seq", 200, **NETWORKS[name])
        own = encoder_decoders.get(name, backbone)
        return train_once(name, "en", model="seq2seq", backbone=own, settings=settings, **data)

    return train


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora. Tests that use it carry the `shared` marker."""
    folder = Path(os.environ.get("GECP_TEST_DATA", ROOT.parent / "shared" / "data"))
    assert folder.is_dir(), f"{folder} is missing: set GECP_TEST_DATA"
    return folder


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.external)])
def new_database(request, tmp_path):
    """Gives the URL of an empty database. GECP_TEST_POSTGRES is that of a server to make it on."""
    if request.param == "sqlite":
        yield lambda: f"sqlite:///{tmp_path}/{secrets.token_hex(4)}.db"
        return
    assert os.environ.get("GECP_TEST_POSTGRES"), "Set GECP_TEST_POSTGRES to a server's URL."
    url, names = make_url(os.environ["GECP_TEST_POSTGRES"]), []
    server = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with server.connect() as connection:

        def create():
            names.append(f"gecp_{secrets.token_hex(4)}")
            connection.exec_driver_sql(f"CREATE DATABASE {names[-1]}")
            return url.set(database=names[-1]).render_as_string(hide_password=False)

        yield create
        for name in names:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.dispose()


@pytest.fixture
def database(new_database, monkeypatch):
    monkeypatch.setenv("GECP_DATABASE_URL", new_database())
