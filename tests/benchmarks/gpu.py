"""Checks training, resuming and decoding on a GPU against the CPU, and prints their rates.

    python tests/benchmarks/gpu.py [--without-gpu] [--steps 60]

It downloads nothing: the networks have random weights, and the pairs are made from the English
starter text. `--without-gpu` runs both sides on the CPU, which checks only this script.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

import gecp
import gecp_en
from gecp_registry import Registry
from gecp_torch import devices, loop
from gecp_torch.snapshots import Snapshots

CASES = {"tagger": "bert", "esdesc": "bert", "seq2seq": "bart"}
WIDTH, LAYERS, BATCH, DECODED = 128, 2, 1000, 200
LOSS_TOLERANCE, MIN_AGREEMENT = 0.05, 0.9  # A GPU sums in another order, and decodes in 16 bits.


def prepare(folder):
    """Write the pairs and the two backbones."""
    pairs = list(gecp.read_corpus(Path(gecp_en.__file__).parent / "starter/dev.tsv"))
    (folder / "pairs.json").write_text(json.dumps([(e.source, e.references[0]) for e in pairs]))
    learner = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    learner.normalizer = normalizers.BertNormalizer(lowercase=False)
    learner.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(
        vocab_size=2000, special_tokens=special, show_progress=False
    )
    learner.train_from_iterator(
        (text for e in pairs for text in (e.source, *e.references)), trainer
    )
    tokenizer = transformers.BertTokenizer(vocab=learner.get_vocab(), do_lower_case=False)
    side = {"layers": LAYERS, "attention_heads": 4, "ffn_dim": 4 * WIDTH}
    bart = transformers.BartConfig(
        vocab_size=len(tokenizer),
        d_model=WIDTH,
        **{f"{name}_{key}": n for name in ("encoder", "decoder") for key, n in side.items()},
        pad_token_id=0,
        bos_token_id=2,
        eos_token_id=3,
        decoder_start_token_id=3,
    )
    bert = transformers.BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=WIDTH,
        num_hidden_layers=LAYERS,
        num_attention_heads=4,
        intermediate_size=4 * WIDTH,
    )
    transformers.set_seed(0)
    transformers.BertForMaskedLM(bert).save_pretrained(folder / "bert")
    transformers.BartForConditionalGeneration(bart).save_pretrained(folder / "bart")
    for name in ("bert", "bart"):
        tokenizer.save_pretrained(folder / name)


def measure(folder, model, side, steps):
    pairs, seconds = json.loads((folder / "pairs.json").read_text()), []
    run_loop, save = loop._Loop.run, Snapshots.save

    def timed(own):
        began, fitted = time.perf_counter(), run_loop(own)
        seconds.append(time.perf_counter() - began)
        return fitted

    def interrupting(snapshots, progress, schedule):
        if progress.step >= steps // 2:
            save(snapshots, progress, schedule)
            raise KeyboardInterrupt

    def train(name, **options):
        own = {"batch_tokens": BATCH, "learning_rate": 1e-3, "head_rate": 2, "warmup_steps": 5}
        settings = {"steps": steps, "threshold": 0.3, model: own | options}
        data = {"train": pairs, "dev": pairs[:8], "backbone": folder / CASES[model]}
        return gecp.train("en", model=model, name=f"{model} {name}", settings=settings, **data)

    def loss(run):
        return Registry().show(run.id)["stages"]["train"]["losses"][-1]

    with mock.patch.object(loop._Loop, "run", timed):
        exact, default = train("exact", precision="float32"), train("default")
    try:
        with mock.patch.object(Snapshots, "save", interrupting):
            train("cut", precision="float32", snapshot_seconds=0, checkpointing=True)
    except KeyboardInterrupt:
        resumed = gecp.resume(f"{model} cut")
    (folder / f"{side}-{model}").symlink_to(exact.path)
    engine = "reference" if side == "cpu" else "torch"
    corrector = gecp.load(folder / f"cpu-{model}", engine=engine)  # Both read the CPU's weights.
    corrector.correct(["It is a warm-up."], typed=False)
    began = time.perf_counter()
    results = corrector.correct([source for source, _ in pairs[:DECODED]], typed=False)
    return {
        "decoded": DECODED / (time.perf_counter() - began),
        "trained": steps * BATCH / seconds[1],
        "outputs": [result.corrected for result in results],
        "losses": [*map(loss, (exact, default, resumed))],
    }


def compare(folder, without_gpu, steps):
    """Each side has a process, since a process chooses its device once."""
    prepare(folder)
    for side in ("cpu", "gpu"):
        variables = {"GECP_HOME": str(folder / f"{side}-home"), "GECP_DATABASE_URL": ""}
        variables["ACCELERATE_USE_CPU"] = str(side == "cpu" or without_gpu)
        command = (
            sys.executable,
            __file__,
            "--steps",
            str(steps),
            "--side",
            side,
            "--folder",
            folder,
        )
        subprocess.run(command, env=os.environ | variables, check=True)
    cpu, gpu = (json.loads((folder / f"{side}.json").read_text()) for side in ("cpu", "gpu"))
    print(f"Device: {gpu['device']}. Each pair of figures is the CPU's and then the device's.\n")
    print(
        "| Model | Subwords/s | Sentences/s | Loss | Default precision | Resumed | Same outputs | |"
    )
    print("|---" * 8 + "|")
    passed = []
    for model in CASES:
        ours, theirs = cpu[model], gpu[model]
        agreement = sum(map(str.__eq__, ours["outputs"], theirs["outputs"])) / DECODED
        errors = [abs(loss / ours["losses"][0] - 1) for loss in theirs["losses"]]
        passed.append(max(errors) <= LOSS_TOLERANCE and agreement >= MIN_AGREEMENT)
        cells = [
            model,
            *(f"{ours[key]:,.0f}, {theirs[key]:,.0f}" for key in ("trained", "decoded")),
        ]
        cells += (
            f"{a:.3f}, {b:.3f}" for a, b in zip(ours["losses"], theirs["losses"], strict=True)
        )
        print(f"| {' | '.join(cells)} | {agreement:.0%} | {'ok' if passed[-1] else 'FAILED'} |")
    return all(passed)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--without-gpu", action="store_true")
parser.add_argument("--steps", type=int, default=60)
parser.add_argument("--side", help=argparse.SUPPRESS)
parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
given = parser.parse_args()
logging.getLogger("gecp").setLevel(logging.ERROR)
transformers.logging.disable_progress_bar()
if given.side:
    found = {model: measure(given.folder, model, given.side, given.steps) for model in CASES}
    device = devices.device()
    found["device"] = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    (given.folder / f"{given.side}.json").write_text(json.dumps(found))
elif devices.device().type == "cpu" and not given.without_gpu:
    sys.exit("torch finds no GPU. To check only this script, add --without-gpu.")
else:
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not compare(Path(scratch), given.without_gpu, given.steps))
