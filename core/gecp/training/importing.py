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
from gecp.system.errors import GecpError, unknown_name_error
from gecp.system.home import home_folder
from gecp.system.options import validate_options
from gecp.text.toolkit import Toolkit
from gecp.training.fitting import write_manifest
from gecp.training.protocols import Importer, ImportJob
from gecp.training.published import PublishedCorrector

_TRIAL = Example("", "It works.", ())


def import_checkpoint(
    importer: str,
    source: str | Path | None = None,
    lang: str | None = None,
    *,
    tokenizer: str | None = None,
    licence: str = "unknown",
    settings: Mapping[str, Any] | None = None,
) -> Checkpoint:
    """Convert a model that another toolkit has trained, and register it as a checkpoint.

    The checkpoint has no score yet. Call `gecp.evaluate` on it, so that `best` can choose it.

    Args:
        importer: The importer's name, such as `"fairseq"`, `"gector"` or `"transformers"`. It may
            also be the name of a published corrector, which supplies the other arguments.
        source: The model's file, folder or hub name.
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
    if importer not in catalog().specs("importer"):
        published = _find_published(importer, lang)
        if not (source := source or published.source):
            raise GecpError(
                f"{importer} is not on the hub. Download {published.download}. Then give the "
                "model's path after its name."
            )
        importer, lang = published.importer, published.lang
        settings = {**published.settings, **(settings or {})}
        licence = published.licence if licence == "unknown" else licence
    if source is None or lang is None:
        raise GecpError(f"Give the model's path and --lang: gecp import {importer} PATH --lang en")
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


def _find_published(name: str, lang: str | None) -> PublishedCorrector:
    if name not in (correctors := catalog().specs("corrector")):
        known = [*catalog().specs("importer"), *correctors]
        raise unknown_name_error("importer or published corrector", name, known)
    published: PublishedCorrector = catalog().load("corrector", name, lang)
    return published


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
