"""Makes an ordinary checkpoint of a model that another toolkit has trained."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gecp.checkpoints.checkpoint import (
    Checkpoint,
    CorpusNote,
    Manifest,
    checksums,
    digest,
    packages_for,
)
from gecp.checkpoints.store import open_store
from gecp.corpora.corpus import Example
from gecp.correction.corrector import Corrector
from gecp.extensions.catalog import catalog
from gecp.system.atomic import atomic_write
from gecp.system.home import home_folder
from gecp.system.options import validate_options
from gecp.text.toolkit import Toolkit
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
    """Convert and register a model. `licence` is that of its training data."""
    kit = Toolkit.create(lang, tokenizer)
    converter: Importer = catalog().load("importer", importer, lang)()
    options = validate_options(converter.options, settings or {})
    store, name = open_store(), f"{secrets.token_hex(4)}-{importer}"
    target = home_folder() / "imports" / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target) as draft:
        draft.mkdir()
        imported = converter.convert(ImportJob(str(source), options, kit, draft))
        files = checksums(draft)
        data = CorpusNote(
            name=f"the training data of {Path(source).name}",
            fingerprint=digest(files | {"licence": licence})[:16],
            sentences=0,
            licence=licence,
        )
        Manifest(
            id=name,
            model=imported.model,
            lang=lang,
            tokenizer=kit.tokenizer_name,
            aligner=kit.aligner_name,
            threshold=imported.threshold,
            corpora=(data,),
            packages=packages_for(imported.model, lang, kit.tokenizer_name, kit.aligner_name),
            files=files,
        ).write(draft)
        Corrector.open(Checkpoint.open(draft), "reference").outputs([_TRIAL])
    checkpoint = Checkpoint.open(target)
    store.add_checkpoint(checkpoint)
    return checkpoint
