"""Imports give what fairseq gives."""

import json
import os
import subprocess
from random import Random

import pytest
from tokenizers import ByteLevelBPETokenizer, CharBPETokenizer

import gecp
from support import ROOT

SIZES = " ".join(
    f"--{side}-{flag}"
    for side in ("encoder", "decoder")
    for flag in ("layers 2", "embed-dim 32", "ffn-embed-dim 64", "attention-heads 2")
)
TRAIN = f"{SIZES} -s src -t tgt --optimizer adam --lr 5e-3 --lr-scheduler inverse_sqrt --dropout 0"
TRAIN += " --warmup-updates 40 --batch-size 32 --max-update 240 --disable-validation --cpu"
TRAIN += " --no-epoch-checkpoints --num-workers 0 --log-format none"
PLANS = {
    "pre-norm": {  # with two dictionaries, and three tables
        "tokens": "words",
        "preprocess": "",
        "train": "--arch transformer --encoder-normalize-before --decoder-normalize-before",
    },
    "subwords": {
        "tokens": "subword",
        "preprocess": "--joined-dictionary",
        "train": "--arch transformer --share-all-embeddings",
    },
    "bart": {"tokens": "gpt2", "preprocess": "--joined-dictionary", "train": "--arch bart_base"},
}


def sentences(count, seed):
    rng = Random(seed)
    for _ in range(count):
        subject = rng.choice(["He", "She", "They", "We"])
        verb = rng.choice(["paint", "clean", "want", "order"])
        right = verb + "s" * (subject in ("He", "She"))
        rest = (
            f"{rng.choice(['tables', 'windows', 'chairs', 'doors'])}{rng.choice(['', ' today'])} ."
        )
        slip = rng.choice([verb, verb + "s", right, verb + "z"])
        yield f"{subject} {slip} the {rest}", f"{subject} {right} the {rest}"


def write_codes(folder, kind, lines):
    if kind == "subword":
        tokenizer = CharBPETokenizer(bert_normalizer=False, split_on_whitespace_only=True)
        tokenizer.train_from_iterator(lines, vocab_size=75, show_progress=False)
        tokenizer.save_model(str(folder))
        (folder / "merges.txt").rename(folder / "codes")
        return {"codes": str(folder / "codes")}
    if kind == "gpt2":
        tokenizer = ByteLevelBPETokenizer()
        tokenizer.train_from_iterator(lines, vocab_size=300, show_progress=False)
        tokenizer.save_model(str(folder))
        (folder / "merges.txt").rename(folder / "vocab.bpe")
        (folder / "vocab.json").rename(folder / "encoder.json")
        return {"codes": str(folder / "vocab.bpe")}
    return {}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """For each plan, its folder and the importer's settings."""
    assert os.environ.get("GECP_TEST_FAIRSEQ"), "Set GECP_TEST_FAIRSEQ to a Python with fairseq."
    root, found = tmp_path_factory.mktemp("fairseq"), {}
    sources, targets = zip(*sentences(2000, 0), strict=True)
    for name, plan in PLANS.items():
        (folder := root / name).mkdir()
        texts = {"train.src": sources, "train.tgt": targets}
        for file, lines in (texts | {"test.src": [s for s, _ in sentences(30, 1)]}).items():
            (folder / file).write_text("".join(f"{line}\n" for line in lines))
        (folder / "plan.json").write_text(json.dumps(plan | {"train": f"{plan['train']} {TRAIN}"}))
        found[name] = folder, write_codes(folder, plan["tokens"], sources + targets)
    command = [os.environ["GECP_TEST_FAIRSEQ"], ROOT / "tests/support/fairseq_fixtures.py", root]
    own = {"PYTHONPATH": "", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}  # It reads its own files.
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | own)
    assert done.returncode == 0, done.stderr[-3000:]
    return found


@pytest.mark.external
@pytest.mark.parametrize("file", ["checkpoint_last.pt", "older.pickle"])
@pytest.mark.parametrize("name", PLANS)
def test_an_import_writes_what_fairseq_does_with_the_same_probability(made, name, file):
    folder, settings = made[name]
    imported = gecp.import_checkpoint("fairseq", folder / file, "en", settings=settings)
    sources, outputs, scores = zip(*json.loads((folder / "expected.json").read_text()), strict=True)
    assert sum(source != output for source, output in zip(sources, outputs, strict=True)) > 5
    for engine in ("reference", "float32"):
        found = gecp.load(imported.id, engine=engine).alternatives(sources, 1, tokenized=True)
        assert tuple(best.corrected for (best,) in found) == outputs
        assert [best.score for (best,) in found] == pytest.approx(scores, abs=1e-3)


@pytest.mark.shared
@pytest.mark.parametrize("engine", ["reference", "auto"])
def test_the_shared_checkpoint_gives_all_its_expected_outputs(cli, data, engine):
    folder = data / "fairseq"
    imported = cli("import", "fairseq", folder / "checkpoint.pt", "--lang", "en", "--json").json
    arguments = "--checkpoint", imported["checkpoint"], "--engine", engine, "--tokenized"
    expected = (folder / "expected.txt").read_text()
    assert len(expected.splitlines()) == 50
    assert cli("correct", folder / "input.txt", *arguments).out == expected
