"""`gecp import`."""

from typing import Annotated

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import print_fields, print_json
from gecp.system.console import log
from gecp.system.options import parse_overrides

Text = str | None


def import_checkpoint(
    importer: Annotated[str, Argument(help="fairseq, gector or transformers.")],
    path: Annotated[str, Argument(help="Its file or folder; for transformers, a hub name too.")],
    lang: Annotated[str, Option(help="The language that it corrects.")],
    dictionary: Annotated[
        Text, Option(metavar="FILE", help="fairseq's dictionary, or GECToR's labels.txt.")
    ] = None,
    codes: Annotated[Text, Option(metavar="FILE", help="fairseq: BPE codes, or vocab.bpe.")] = None,
    backbone: Annotated[Text, Option(help="GECToR: the encoder that it was trained from.")] = None,
    verbs: Annotated[Text, Option(metavar="FILE", help="GECToR: verb-form-vocab.txt.")] = None,
    prefix: Annotated[Text, Option(help="transformers: the prompt before each sentence.")] = None,
    licence: Annotated[str, Option(help="That of its training data.")] = "unknown",
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting of the importer.")
    ] = None,
    tokenizer: options.Tokenizer = None,
    json: options.JsonFlag = False,
) -> None:
    flags = {"dictionary": dictionary, "codes": codes, "verbs": verbs}
    flags |= {"backbone": backbone, "prefix": prefix}
    settings = {key: value for key, value in flags.items() if value is not None}
    settings |= parse_overrides(assignments or ())
    imported = gecp.import_checkpoint(
        importer, path, lang, tokenizer=tokenizer, licence=licence, settings=settings
    )
    (print_json if json else print_fields)({"checkpoint": imported.id, "path": imported.path})
    log.info(f"Score it, so that `best` can choose it: gecp evaluate {imported.id} --data DATA")
