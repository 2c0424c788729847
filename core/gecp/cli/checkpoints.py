"""`gecp import` and `gecp export`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.options import flag
from gecp.cli.output import print_result
from gecp.system.console import log
from gecp.system.options import parse_overrides


@options.forwards(
    dictionary=flag("Read fairseq's dictionary, or GECToR's labels.txt, from this file.", "FILE"),
    codes=flag("For fairseq, read the BPE codes, or vocab.bpe, from this file.", "FILE"),
    backbone=flag("For GECToR, name the encoder that the model was trained from."),
    verbs=flag("For GECToR, read verb-form-vocab.txt from this file.", "FILE"),
    prefix=flag("For transformers, put this prompt before each sentence."),
)
def import_(
    importer: Annotated[str, Argument(help="Name the toolkit: fairseq, gector or transformers.")],
    path: Annotated[str, Argument(help="Give the model's file, folder or transformers hub name.")],
    lang: options.RequiredLang,
    licence: Annotated[str, Option(help="Record this licence for the training data.")] = "unknown",
    assignments: options.Assignments = None,
    tokenizer: options.Tokenizer = None,
    json: options.JsonFlag = False,
    **settings: Any,
) -> None:
    settings |= parse_overrides(assignments or ())
    imported = gecp.import_checkpoint(
        importer, path, lang, tokenizer=tokenizer, licence=licence, settings=settings
    )
    print_result({"checkpoint": imported.id, "path": imported.path}, json)
    log.info(f"Score it, so that `best` can choose it: gecp evaluate {imported.id} --data DATA")


def export(
    ref: options.Ref,
    out: Annotated[Path, Option(metavar="DIR", help="Write the export to this new folder.")],
    lang: options.LangOption = None,
    json: options.JsonFlag = False,
) -> None:
    exported = gecp.export(ref, out, lang)
    print_result({"checkpoint": exported.id, "path": exported.path}, json)
