"""Writes a checkpoint that only corrects, and needs none of the libraries that train."""

import re
import shutil
from importlib.metadata import requires
from pathlib import Path

from gecp.checkpoints.checkpoint import Checkpoint, checksums, digest
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import SEEN
from gecp.extensions.catalog import catalog
from gecp.system.atomic import atomic_write
from gecp.system.errors import GecpError
from gecp.text.toolkit import Toolkit

_NOT_NEEDED = {
    "huggingface-hub",
    "onnx",
    "safetensors",
    "torch",
    "transformers",
}


def export(ref: str | Path, out: str | Path, lang: str | None = None) -> Checkpoint:
    """Write `best`, a checkpoint's id or its folder to a new folder that corrects without torch."""
    checkpoint, target = find_checkpoint(ref, lang), Path(out).expanduser().resolve()
    manifest = checkpoint.manifest
    if manifest.exported:
        raise GecpError(f"{checkpoint.path} is an export already. Copy the folder instead.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise GecpError(f"{out} exists and is not an empty folder. Give --out a new one.")
    model = catalog().load("model", manifest.model)()
    if not hasattr(model, "export"):
        raise GecpError(
            f"The {manifest.model} model has no export. Copy {checkpoint.path} instead."
        )
    checkpoint.verify()
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target) as draft:
        draft.mkdir()
        kit = Toolkit.create(manifest.lang, manifest.tokenizer, manifest.aligner)
        model.export(checkpoint.path, kit, draft)
        if SEEN in manifest.files:
            shutil.copyfile(checkpoint.path / SEEN, draft / SEEN)
        files = checksums(draft)
        own = {"id": f"{manifest.id}-export-{digest(files)[:6]}", "parent": manifest.id}
        manifest.model_copy(update={**own, "exported": True, "files": files}).write(draft)
        (draft / "requirements.txt").write_text(_requirements(), "utf-8")
    return Checkpoint.open(target)


def _requirements() -> str:
    always = (line for line in requires("gecp") or () if "extra ==" not in line)
    needed = (line for line in always if re.split(r"[^\w-]", line)[0] not in _NOT_NEEDED)
    return "".join(f"{line}\n" for line in needed)
