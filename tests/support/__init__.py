"""Helpers that the tests share."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

BASELINES = ["lasertagger", "pie", "levenshtein", "gector"]
NETWORKS = {
    "bert": {},
    "bart": {"train_embeddings": False},
    "t5": {"learning_rate": 1e-2},
    "transformer": {"network": "transformer", "size": "tiny"},
    "copying": {"network": "transformer", "size": "tiny", "copying": True},
    "bert-fuse": {"network": "bert-fuse", "size": "tiny"},
}
"""Each kind of seq2seq, with the settings of a tiny one."""
EXACT_ENGINES = [(name, "reference") for name in NETWORKS]
EXACT_ENGINES += [(name, "float32") for name in NETWORKS]


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )


def install_plugin(folder, name, module, requires="gecp"):
    """Make `folder` look like a site that has a distribution with a gecp entry point."""
    info = folder / f"{name.replace('-', '_')}-1.dist-info"
    info.mkdir()
    fields = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\nRequires-Dist: {requires}\n"
    (info / "METADATA").write_text(fields)
    (info / "entry_points.txt").write_text(f"[gecp]\n{name} = {module}\n")


def by_heart(model, steps=150, **more):
    """Settings with which a tiny model learns a few pairs."""
    options = {"learning_rate": 3e-3, "head_rate": 2, "warmup_steps": 5, "clean_share": 1} | more
    if model in ("seq2seq", "esdesc"):  # random embeddings are too faint to write with
        options.setdefault("train_embeddings", True)
    if model == "pie":
        options["head_rate"] = 10
    if model == "gector":
        options |= {"new_rate": 1, "new_head_rate": 10}
    return {"steps": steps, **{f"{model}.{key}": value for key, value in options.items()}}
