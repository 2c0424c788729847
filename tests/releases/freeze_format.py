"""Writes the fixture of a new checkpoint format: tiny models, an export and an ensemble.

With the folder `tests` on PYTHONPATH, run:
python tests/releases/freeze_format.py tests/releases/format-N
Never run it again for a format that is frozen.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from freeze import PAIRS, write_backbones

import gecp
import gecp_ensemble
from support.frozen import answers


def write_ensemble(out):
    Path("fit.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in PAIRS["zh"]) * 30, "utf-8")
    made = gecp_ensemble.ensemble([out / "tagger", out / "esdesc"], "fit.tsv")
    shutil.copytree(made.path, out / "ensemble")


def main(out):
    os.environ["GECP_HOME"] = str(Path("home").resolve())
    write_backbones()
    rows = [*PAIRS["zh"], *((right, right) for _, right in PAIRS["zh"])]
    Path("zh.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    data = {"backbone": "bert", "train": "zh.tsv", "dev": "zh.tsv"}
    for model in ("tagger", "esdesc"):
        settings = {"steps": 300, model: {"learning_rate": 1e-3, "clean_share": 1}}
        shutil.copytree(gecp.train("zh", model=model, settings=settings, **data).path, out / model)
    gecp.export(out / "tagger", out / "export")
    write_ensemble(out)
    names = "tagger", "export", "esdesc", "ensemble"
    found = {name: answers(out / name, "zh", "auto") for name in names}
    (out / "answers.json").write_text(json.dumps(found, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        main(folder)
