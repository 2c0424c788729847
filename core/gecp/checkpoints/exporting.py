"""Writes a copy of a checkpoint to hand over: in int8, whole, or as a model of transformers."""

import re
import shutil
from importlib.metadata import requires
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

from gecp.checkpoints.card import CARD, write_card
from gecp.checkpoints.checkpoint import MANIFEST, Checkpoint, Manifest, checksums, digest
from gecp.checkpoints.lookup import find_checkpoint
from gecp.checkpoints.overlap import SEEN
from gecp.checkpoints.store import open_store
from gecp.extensions.catalog import catalog
from gecp.system.abilities import Ability
from gecp.system.atomic import atomic_write, require_new_folder
from gecp.system.errors import GecpError, unknown_name_error
from gecp.text.toolkit import Toolkit

Format = Literal["int8", "checkpoint", "transformers"]

_ADVICE = "Use --format checkpoint."
_TRAINING_ONLY = {"accelerate", "onnx", "peft", "safetensors", "scipy", "torch", "transformers"}


def export(
    ref: str | Path, out: str | Path, lang: str | None = None, *, format: Format = "int8"
) -> Checkpoint:
    """Write a copy of a checkpoint to hand over, with a model card that has all its scores.

    Args:
        ref: `best`, a checkpoint's id or alias, or its folder.
        out: A new or empty folder.
        lang: The language, where `best` or an alias is ambiguous without it.
        format: `int8` for a checkpoint that corrects without torch and has a `requirements.txt`,
            `checkpoint` for a whole copy that can be trained further, or `transformers` for a plain
            model that needs no gecp.

    Returns:
        The exported checkpoint. A plain model is no checkpoint, so then the original is returned.

    Raises:
        GecpError: `out` is not empty, the model has no such export, or `ref` is already an export.

    Example:
        ```python
        exported = gecp.export("best", "my-corrector", lang="en")
        corrector = gecp.load(exported.path)
        ```
    """
    if format not in _WRITERS:
        raise unknown_name_error("format", format, _WRITERS)
    checkpoint, target = find_checkpoint(ref, lang), Path(out).expanduser().resolve()
    if checkpoint.manifest.exported:
        raise GecpError(f"{checkpoint.path} is an export already. Copy the folder instead.")
    require_new_folder(target)
    checkpoint.verify()
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target) as draft:
        draft.mkdir()
        _WRITERS[format](checkpoint, draft)
    return checkpoint if format == "transformers" else Checkpoint.open(target)


def _write_int8(checkpoint: Checkpoint, out: Path) -> None:
    manifest = checkpoint.manifest
    model, toolkit = _components(manifest)
    if not isinstance(model, Exports):
        raise GecpError(f"The {manifest.model} model has no export in int8. {_ADVICE}")
    model.export(checkpoint.path, toolkit, out)
    if SEEN in manifest.files:
        shutil.copyfile(checkpoint.path / SEEN, out / SEEN)
    files = checksums(out)
    ids = {"id": f"{manifest.id}-export-{digest(files)[:6]}", "parent": manifest.id}
    changes = {**ids, "other_parents": (), "exported": True, "files": files}
    manifest.model_copy(update=changes).write(out)
    (out / "requirements.txt").write_text(_requirements(), "utf-8")
    _write_card(checkpoint, out)


def _write_checkpoint(checkpoint: Checkpoint, out: Path) -> None:
    for name in (MANIFEST, *checkpoint.manifest.files):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(checkpoint.path / name, out / name)
    _write_card(checkpoint, out)


def _write_transformers(checkpoint: Checkpoint, out: Path) -> None:
    model, toolkit = _components(checkpoint.manifest)
    if not isinstance(model, ExportsTransformers):
        name = checkpoint.manifest.model
        raise GecpError(f"The {name} model has no equal in transformers, as seq2seq has. {_ADVICE}")
    usage = model.export_transformers(checkpoint.path, toolkit, out)
    _write_card(checkpoint, out, usage=usage, library="transformers")


def _write_card(checkpoint: Checkpoint, out: Path, **texts: str) -> None:
    """Write a card from the registry. A checkpoint that came from elsewhere keeps its own."""
    store, manifest, own = open_store(), checkpoint.manifest, checkpoint.path / CARD
    run = store.find_run(manifest.run) if manifest.run else None
    scores = store.scores(checkpoint.id) if store.locate(checkpoint.id) else []
    is_known = run if manifest.run else scores
    if own.is_file() and not (texts or is_known):
        shutil.copyfile(own, out / CARD)
    else:
        write_card(out, manifest, scores, run.settings if run else None, **texts)


def _components(manifest: Manifest) -> tuple[object, Toolkit]:
    toolkit = Toolkit.create(manifest.lang, manifest.tokenizer, manifest.aligner)
    return catalog().load("model", manifest.model)(), toolkit


_WRITERS = {
    "int8": _write_int8,
    "checkpoint": _write_checkpoint,
    "transformers": _write_transformers,
}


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


@runtime_checkable
class ExportsTransformers(Protocol, metaclass=Ability):
    """A model that can write a checkpoint as a plain model of transformers."""

    def export_transformers(self, path: Path, toolkit: Toolkit, out: Path) -> str:
        """Write the files that `from_pretrained` reads.

        Args:
            path: The checkpoint's folder.
            toolkit: The language, tokenizer and aligner that the checkpoint was trained with.
            out: An empty folder. The core adds the model card.

        Returns:
            Markdown for the model card, which says how to run the model.
        """
