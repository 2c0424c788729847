"""Writes the fixture of a new checkpoint format, with a tiny checkpoint of each kind.

With the folder `tests` on PYTHONPATH, run:
python tests/releases/freeze_format.py tests/releases/format-N
Never run it again for a format that is frozen.
"""

import json
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from freeze import PAIRS, PROMPT, write_backbones

import gecp
import gecp_ensemble
from gecp.checkpoints.checkpoint import Checkpoint, checksums
from support.frozen import answers
from support.published import write_hub_gector

NETWORKS = {"tagger": {}, "esdesc": {"shared": False}, "esdesc-shared": {}}
NETWORKS |= {
    "lasertagger": {},
    "pie": {},
    "levenshtein": {},
    "gector-new": {"new_rate": 1, "new_head_rate": 10},
}


def write_network(out, name):
    rows = [*PAIRS["zh"], *((right, right) for _, right in PAIRS["zh"])]
    Path("zh.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    data, model = {"backbone": "bert", "train": "zh.tsv", "dev": "zh.tsv"}, name.partition("-")[0]
    settings = {"steps": 300, model: {"learning_rate": 1e-3, "clean_share": 1} | NETWORKS[name]}
    shutil.copytree(gecp.train("zh", model=model, settings=settings, **data).path, out / name)


def write_ensemble(out):
    Path("fit.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in PAIRS["zh"]) * 30, "utf-8")
    made = gecp_ensemble.ensemble([out / "tagger", out / "esdesc"], "fit.tsv")
    shutil.copytree(made.path, out / "ensemble")


def write_imports(out):
    write_hub_gector("bert", Path("hub"))
    for name, source in {"gector": "hub", "masked-lm": "bert"}.items():
        shutil.copytree(gecp.import_checkpoint(name, source, "zh").path, out / name)


def write_lora(out):
    """The backbone is the chat model of the first release, by a name relative to its folder."""
    Path("en.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in PAIRS["en"]), "utf-8")
    settings = {"steps": 30, "llm": {"lora": 2, "prompt": PROMPT, "learning_rate": 3e-3}}
    chat = Path(__file__).parent / "7e78f55" / "chat"
    run = gecp.train(
        "en", model="llm", backbone=chat, train="en.tsv", dev="en.tsv", settings=settings
    )
    folder = shutil.copytree(run.path, out / "lora")
    for file in folder.rglob("*.json"):
        file.write_text(file.read_text("utf-8").replace(str(chat), "chat"), "utf-8")
    manifest = Checkpoint.open(folder).manifest
    (folder / "gecp.json").unlink()
    manifest.model_copy(update={"files": checksums(folder)}).write(folder)
    with chdir(chat.parent):
        return answers(folder, "en", "reference")


def main(out):
    os.environ["GECP_HOME"] = str(Path("home").resolve())
    write_backbones()
    for name in NETWORKS:
        write_network(out, name)
    gecp.export(out / "tagger", out / "export")
    write_ensemble(out)
    write_imports(out)
    names = *NETWORKS, "export", "ensemble", "gector", "masked-lm"
    found = {name: answers(out / name, "zh", "auto") for name in names}
    found["lora"] = write_lora(out)
    (out / "answers.json").write_text(json.dumps(found, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        main(folder)
