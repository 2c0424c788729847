"""Writes an inference-only checkpoint, which needs none of the training libraries."""

import re
import shutil
from importlib.metadata import requires
from pathlib import Path
from typing import Protocol, runtime_checkable

from gecp.checkpoints.checkpoint import Checkpoint, checksums, digest
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import SEEN
from gecp.extensions.catalog import catalog
from gecp.system.abilities import Ability
from gecp.system.atomic import atomic_write, require_new_folder
from gecp.system.errors import GecpError
from gecp.text.toolkit import Toolkit

_TRAINING_ONLY = {"huggingface-hub", "onnx", "safetensors", "scipy", "torch", "transformers"}


def export(ref: str | Path, out: str | Path, lang: str | None = None) -> Checkpoint:
    """Write a copy of a checkpoint that corrects without torch.

    Args:
        ref: `best`, a checkpoint's id or alias, or its folder.
        out: A new or empty folder. It also gets a `requirements.txt`.
        lang: The language, where `best` or an alias is ambiguous without it.

    Returns:
        The exported checkpoint.

    Raises:
        GecpError: `out` is not empty, the model has no export, or `ref` is already an export.

    Example:
        ```python
        exported = gecp.export("best", "my-corrector", lang="en")
        corrector = gecp.load(exported.path)
        ```
    """
    checkpoint, target = find_checkpoint(ref, lang), Path(out).expanduser().resolve()
    manifest = checkpoint.manifest
    if manifest.exported:
        raise GecpError(f"{checkpoint.path} is an export already. Copy the folder instead.")
    require_new_folder(target)
    model = catalog().load("model", manifest.model)()
    if not isinstance(model, Exports):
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
        ids = {"id": f"{manifest.id}-export-{digest(files)[:6]}", "parent": manifest.id}
        changes = {**ids, "other_parents": (), "exported": True, "files": files}
        manifest.model_copy(update=changes).write(draft)
        (draft / "requirements.txt").write_text(_requirements(), "utf-8")
    return Checkpoint.open(target)


def _requirements() -> str:
    always = (line for line in requires("gecp") or () if "extra ==" not in line)
    needed = (line for line in always if re.split(r"[^\w-]", line)[0] not in _TRAINING_ONLY)
    return "".join(f"{line}\n" for line in needed)


@runtime_checkable
class Exports(Protocol, metaclass=Ability):
    """A model that can write a copy of a checkpoint that corrects without torch."""

    def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
        """Write the files of the export, which the model's `load` must be able to read.

        Args:
            path: The checkpoint's folder.
            toolkit: The language, tokenizer and aligner that the checkpoint was trained with.
            out: An empty folder for the model's files. The core adds the manifest.
        """
