"""Trains toy models with real fairseq, and lets it correct some sentences greedily.

Usage: PYTHON_WITH_FAIRSEQ fairseq_fixtures.py FOLDER. Each subfolder has raw `train.src`,
`train.tgt` and `test.src`, and `plan.json` with fairseq's flags. It gets `expected.json`.
"""

import argparse
import json
import sys
from pathlib import Path

import torch
from fairseq import checkpoint_utils, options
from fairseq.data.encoders.gpt2_bpe_utils import get_encoder
from fairseq_cli import preprocess, train
from omegaconf import OmegaConf


def subword_codec(folder):
    """subword-nmt's splitting: the earliest merge first."""
    lines = (folder / "codes").read_text().splitlines()[1:]
    ranks = {tuple(line.split()): rank for rank, line in enumerate(lines)}

    def split(word):
        parts = [*word[:-1], word[-1] + "</w>"]
        while found := [(ranks[p], i) for i, p in enumerate(zip(parts, parts[1:])) if p in ranks]:  # noqa: B905, RUF007
            _, i = min(found)
            parts[i : i + 2] = [parts[i] + parts[i + 1]]
        return "@@ ".join(parts).removesuffix("</w>")

    return lambda text: " ".join(map(split, text.split())), lambda text: text.replace("@@ ", "")


def gpt2_codec(folder):
    bpe = get_encoder(str(folder / "encoder.json"), str(folder / "vocab.bpe"))
    return (
        lambda text: " ".join(map(str, bpe.encode(text))),
        lambda text: bpe.decode([int(number) for number in text.split()]),
    )


def make(folder):
    plan = json.loads((folder / "plan.json").read_text())
    codecs = {"subword": subword_codec, "gpt2": gpt2_codec, "words": lambda _: (str, str)}
    encode, decode = codecs[plan["tokens"]](folder)
    for side in ("src", "tgt"):
        lines = (folder / f"train.{side}").read_text().splitlines()
        (folder / f"split.{side}").write_text("".join(f"{encode(line)}\n" for line in lines))
    flags = f"-s src -t tgt --trainpref {folder}/split --validpref {folder}/split"
    flags += f" --destdir {folder} {plan['preprocess']}"
    preprocess.main(options.get_preprocessing_parser().parse_args(flags.split()))
    sys.argv[1:] = f"{folder} --save-dir {folder} {plan['train']}".split()
    train.cli_main()

    file = folder / "checkpoint_last.pt"
    (model,), _, task = checkpoint_utils.load_model_ensemble_and_task([str(file)])
    generator = task.build_generator([model.eval()], argparse.Namespace(beam=1))
    expected = []
    for line in (folder / "test.src").read_text().splitlines():
        ids = task.source_dictionary.encode_line(encode(line), add_if_not_exist=False).long()
        inputs = {"src_tokens": ids[None], "src_lengths": torch.tensor([len(ids)])}
        best = generator.generate([model], {"net_input": inputs})[0][0]
        text = decode(task.target_dictionary.string(best["tokens"]))
        expected.append([line, text, best["positional_scores"].sum().item()])
    (folder / "expected.json").write_text(json.dumps(expected))

    # As releases before 0.12 and before torch 1.6 saved it.
    state = torch.load(file, weights_only=False)
    state["cfg"] = OmegaConf.create(state["cfg"], flags={"allow_objects": True})
    torch.save(state, folder / "older.pickle", _use_new_zipfile_serialization=False)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for own in sorted(Path(sys.argv[1]).iterdir()):
        make(own)
