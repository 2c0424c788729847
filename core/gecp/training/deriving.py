"""Makes a checkpoint from other checkpoints without a run, as for an ensemble."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from gecp.checkpoints.checkpoint import Checkpoint, CorpusNote, checksums
from gecp.checkpoints.overlap import SEEN, hash_sentences, read_seen
from gecp.checkpoints.sharing import MIN_SIZE, link_file
from gecp.checkpoints.store import open_store
from gecp.corpora.corpus import Corpus
from gecp.text.toolkit import Toolkit
from gecp.training.fitting import write_manifest
from gecp.training.importing import create_checkpoint
from gecp.training.protocols import Writer


def derive_checkpoint(
    kind: str,
    parents: Sequence[Checkpoint],
    write: Writer,
    *,
    fitted_on: Corpus | None = None,
    caution: float = 1,
) -> Checkpoint:
    """Create and register a checkpoint that descends from several others.

    The checkpoint has its first parent's language, tokenizer and aligner. It inherits every
    parent's corpora, with their licences and the record of their sentences.

    Args:
        kind: The word that ends the new id, such as `ensemble`.
        parents: The checkpoints that it is made from. Their files are verified first.
        write: Writes the model's files into an empty folder, and names the model that loads them.
        fitted_on: Any further corpus that `write` learns from.
        caution: The checkpoint's `caution`.

    Returns:
        The new checkpoint.

    Example:
        ```python
        def write(out, toolkit):
            copy_model_files(parent, out)
            return Imported(parent.manifest.model, threshold=0.9)

        stricter = derive_checkpoint("strict", [parent], write)
        ```
    """
    store, first = open_store(), parents[0].manifest
    toolkit = Toolkit.create(first.lang, first.tokenizer, first.aligner)
    for parent in parents:
        parent.verify()
        store.add_checkpoint(parent)
    corpora = [note for parent in parents for note in parent.manifest.corpora]
    corpora += [] if fitted_on is None else [CorpusNote.of(fitted_on)]
    inherited = b"".join(read_seen(parent.path) for parent in parents)
    seen = hash_sentences(() if fitted_on is None else fitted_on, inherited)

    def fill(draft: Path, name: str) -> None:
        written = write(draft, toolkit)
        (draft / SEEN).write_bytes(seen)
        write_manifest(
            draft,
            written.model,
            toolkit,
            id=name,
            threshold=written.threshold,
            caution=caution,
            parent=first.id,
            other_parents=tuple(parent.id for parent in parents[1:]),
            exported=any(parent.manifest.exported for parent in parents),
            corpora=tuple(dict.fromkeys(corpora)),
            files=checksums(draft),
        )

    return create_checkpoint(kind, fill)


def copy_model_files(checkpoint: Checkpoint, out: Path) -> None:
    """Put the files that a checkpoint's model wrote into a folder.

    Large files become hard links where the file system allows it, so remove such a file before
    you write another in its place.

    Args:
        checkpoint: The checkpoint.
        out: The folder, which is created if it is missing.
    """
    for name in checkpoint.manifest.files.keys() - {SEEN}:
        file, copy = checkpoint.path / name, out / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.stat().st_size < MIN_SIZE or not link_file(file, copy):
            shutil.copyfile(file, copy)
