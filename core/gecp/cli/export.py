"""`gecp export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import print_fields, print_json


def export(
    ref: Annotated[str, Argument(help="A checkpoint's id or folder, or best.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    lang: options.LangOption = None,
    json: options.JsonFlag = False,
) -> None:
    exported = gecp.export(ref, out, lang)
    (print_json if json else print_fields)({"checkpoint": exported.id, "path": exported.path})
