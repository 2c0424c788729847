"""`gecp models`, `gecp import` and `gecp export`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.checkpoints.exporting import Format
from gecp.cli import options
from gecp.cli.options import flag
from gecp.cli.output import print_json, print_result, print_table
from gecp.extensions.catalog import catalog
from gecp.system.console import log
from gecp.system.options import parse_overrides

_FORMAT_HELP = "Write int8 graphs that need no torch, the whole checkpoint, or a plain model."
_IMPORTER_HELP = (
    "Name a corrector that `gecp models` lists, or an importer: fairseq, gector, transformers, "
    "masked-lm or chat."
)


def models(lang: options.LangOption = None, json: options.JsonFlag = False) -> None:
    if lang:
        catalog().find("language", lang)
    specs = catalog().specs("corrector")
    rows = [
        {"name": name, "summary": specs[name].summary, **asdict(published)}
        for name, published in catalog().load_all("corrector").items()
        if lang in (None, published.lang)
    ]
    if json:
        print_json(rows)
        return
    columns = ["name", "lang", "score", "checked", "licence", "source"]
    shown = (row | {"source": row["source"] or "your download"} for row in rows)
    print_table(columns, ([row[key] or None for key in columns] for row in shown))
    log.info("The scores are the owners'. To use a corrector, run: gecp import NAME")


@options.forwards(
    dictionary=flag("Read fairseq's dictionary, or GECToR's labels.txt, from this file.", "FILE"),
    codes=flag("For fairseq, read the BPE codes, or vocab.bpe, from this file.", "FILE"),
    backbone=flag("For GECToR, name the encoder that the model was trained from."),
    verbs=flag("For GECToR, read verb-form-vocab.txt from this file.", "FILE"),
    prefix=flag("For transformers or chat, put this prompt before each sentence."),
)
def import_(
    importer: Annotated[str, Argument(help=_IMPORTER_HELP)],
    path: Annotated[str | None, Argument(help="Give the model's file, folder or hub name.")] = None,
    lang: options.LangOption = None,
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
    log.info(
        f"Correct with it: gecp correct --checkpoint {imported.id} FILE\n"
        f"Score it, so that `best` can choose it: gecp evaluate {imported.id} --data DATA"
    )


def export(
    ref: options.Ref,
    out: Annotated[Path, Option(metavar="DIR", help="Write the export to this new folder.")],
    format: Annotated[Format, Option(help=_FORMAT_HELP)] = "int8",
    lang: options.LangOption = None,
    json: options.JsonFlag = False,
) -> None:
    exported = gecp.export(ref, out, lang, format=format)
    print_result({"checkpoint": exported.id, "path": out.expanduser().resolve()}, json)
