"""Converts a model that another toolkit has trained into an ordinary checkpoint."""

import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint, CorpusNote, checksums, digest
from gecp.checkpoints.store import open_store
from gecp.corpora.corpus import Example
from gecp.correction.corrector import Corrector
from gecp.extensions.catalog import catalog
from gecp.system.atomic import atomic_write
from gecp.system.home import home_folder
from gecp.system.options import validate_options
from gecp.text.toolkit import Toolkit
from gecp.training.fitting import write_manifest
from gecp.training.protocols import Importer, ImportJob

_TRIAL = Example("", "It works.", ())


def import_checkpoint(
    importer: str,
    source: str | Path,
    lang: str,
    *,
    tokenizer: str | None = None,
    licence: str = "unknown",
    settings: Mapping[str, Any] | None = None,
) -> Checkpoint:
    """Convert a model that another toolkit has trained, and register it as a checkpoint.

    The checkpoint has no score yet. Call `gecp.evaluate` on it, so that `best` can choose it.

    Args:
        importer: The importer's name, such as `"fairseq"`, `"gector"` or `"transformers"`.
        source: The model's file or folder. For `"transformers"`, it may also be a hub name.
        lang: The code of the language that the model corrects.
        tokenizer: The name of a tokenizer to use instead of the language's.
        licence: The licence of the model's training data, which the registry records.
        settings: The importer's settings, such as `{"dictionary": "dict.txt"}`.

    Returns:
        The new checkpoint.

    Raises:
        GecpError: The importer or a setting is unknown, or the importer cannot read the source.

    Example:
        ```python
        checkpoint = gecp.import_checkpoint("transformers", "models/t5-gec", "en")
        print(gecp.evaluate(checkpoint.id, "test.m2").value)
        ```
    """
    toolkit = Toolkit.create(lang, tokenizer)
    converter: Importer = catalog().load("importer", importer, lang)()
    options = validate_options(converter.options, settings or {})

    def write(draft: Path, name: str) -> None:
        imported = converter.convert(ImportJob(str(source), options, toolkit, draft))
        files = checksums(draft)
        data = CorpusNote(
            name=f"the training data of {Path(source).name}",
            fingerprint=digest(files | {"licence": licence})[:16],
            sentences=0,
            licence=licence,
        )
        fields = {"id": name, "threshold": imported.threshold, "corpora": (data,), "files": files}
        write_manifest(draft, imported.model, toolkit, **fields)
        Corrector.open(Checkpoint.open(draft), "reference").outputs([_TRIAL])

    return create_checkpoint(importer, write)


def create_checkpoint(kind: str, write: Callable[[Path, str], None]) -> Checkpoint:
    """Register a checkpoint that belongs to no run. `write` gets an empty folder and the new id."""
    store, name = open_store(), f"{secrets.token_hex(4)}-{kind}"
    target = home_folder() / "imports" / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target) as draft:
        draft.mkdir()
        write(draft, name)
    checkpoint = Checkpoint.open(target)
    store.add_checkpoint(checkpoint)
    return checkpoint
