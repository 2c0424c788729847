"""The options that several commands share."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.system.options import parse_overrides

DATA_HELP = "A data set's name; M2, TSV, CSV or JSON Lines; or SOURCE,REFERENCE."
_FILES = "Reading files (detected unless given)"

JsonFlag = Annotated[bool, Option("--json", help="Print one JSON value.")]
LangOption = Annotated[str | None, Option(help="The language, such as en or zh.")]
Tokenizer = Annotated[str | None, Option(help="Replace the language's tokenizer.")]
Aligner = Annotated[str | None, Option(help="Replace the language's aligner.")]
Metric = Annotated[str | None, Option(help="Replace the default metric.")]
Threshold = Annotated[
    float | None, Option(min=0, max=1, help="The least confidence of an edit. Default: as tuned.")
]
EngineOption = Annotated[str, Option(help="auto, int8, float32, torch or reference.")]
Critic = Annotated[
    str | None,
    Option(metavar="LM", help="Keep only the corrections that this language model passes."),
]
TextFile = Annotated[str, Argument(help="A text file, or - for standard input.")]
Checkpoint = Annotated[str, Option(metavar="REF", help="An id, a folder, or best.")]
Beam = Annotated[int | None, Option(help="The beam of a model that decodes. 1 is greedy.")]
Decoding = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any decoding setting, such as batch_size=32."),
]
Layout = Annotated[
    str | None,
    Option(
        help="m2, tsv, mucgec, csv, jsonl, parallel, nucle, lang8, nlpcc or cged.",
        rich_help_panel=_FILES,
    ),
]
Tokenized = Annotated[
    bool | None,
    Option("--tokenized/--raw", help="Whether spaces split the tokens.", rich_help_panel=_FILES),
]
Encoding = Annotated[str | None, Option(help="Such as big5 or cp1251.", rich_help_panel=_FILES)]
_COLUMN = "A column's name, or its number from 1."
_READING = {
    "layout": Layout,
    "tokenized": Tokenized,
    "encoding": Encoding,
    "source_column": Annotated[str | None, Option(help=_COLUMN, rich_help_panel=_FILES)],
    "reference_columns": Annotated[
        list[str] | None,
        Option("--reference-column", help=f"{_COLUMN} Repeat it.", rich_help_panel=_FILES),
    ],
    "header": Annotated[
        bool | None, Option(help="Whether the first row names the columns.", rich_help_panel=_FILES)
    ],
}

Command = Callable[..., None]


def with_options(command: Command, options: Mapping[str, Any]) -> Command:
    """The command with these annotated options, each None by default, in place of its `**`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in options.items()
    ]

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(**arguments)

    run.__annotations__ = {p.name: p.annotation for p in own + added}
    vars(run)["__signature__"] = inspect.Signature(own + added)
    return run


def reads_data(command: Command) -> Command:
    """Give a command the options that say how to read DATA, as its `**reading`."""
    return with_options(command, _READING)


def decoding(beam: int | None, assignments: list[str] | None) -> dict[str, Any]:
    return ({} if beam is None else {"beam": beam}) | parse_overrides(assignments or ())


def named_files(files: Sequence[str]) -> dict[str, str]:
    named: dict[str, str] = {}
    for given in files:
        name, equals, file = given.partition("=")
        if not equals or Path(given).exists():
            name, file = Path(given).stem, given
        if named.setdefault(name, file) != file:
            raise gecp.GecpError(f"Two files are called {name}. Name them as in --file NAME=FILE.")
    return named
