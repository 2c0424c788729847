"""The options that several commands share."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gecp
from gecp.system.options import parse_overrides

DATA_HELP = "It is a data set's name, an M2 or JSON Lines file, a table, or SOURCE,REFERENCE."
_FILES = "Reading files (detected unless given)"

Command = Callable[..., None]


def flag(
    help: str, metavar: str | None = None, kind: Any = str, name: str = "", **more: Any
) -> Any:
    """Declare an optional flag for `forwards`. Typer's `Option` gets the other arguments."""
    return Annotated[kind | None, Option(*name.split(), help=help, metavar=metavar, **more)]


JsonFlag = Annotated[bool, Option("--json", help="Print the result as one JSON value.")]
"""The annotation of a command's `--json` flag."""
LangOption = Annotated[str | None, Option(help="Use this language, such as en or zh.")]
"""The annotation of a command's optional `--lang`."""
EngineOption = Annotated[
    str, Option(help="Run the network with this engine: auto, int8, float32, torch or reference.")
]
"""The annotation of a command's `--engine`."""
RequiredLang = Annotated[str, Option(help="Use this language, such as en or zh.")]
Tokenizer = Annotated[str | None, Option(help="Use this tokenizer instead of the language's.")]
Aligner = Annotated[str | None, Option(help="Use this aligner instead of the language's.")]
Metric = Annotated[str | None, Option(help="Use this metric instead of the default.")]
Threshold = Annotated[
    float | None, Option(min=0, max=1, help="Require this confidence instead of the tuned one.")
]
Critic = Annotated[
    str | None, Option(metavar="LM", help="Keep only corrections that this language model passes.")
]
Ref = Annotated[str, Argument(help="Name the checkpoint by its id, alias or folder, or as best.")]
Checkpoint = Annotated[
    str, Option(metavar="REF", help="Use this checkpoint: an id, an alias, a folder, or best.")
]
Data = Annotated[str, Option("--data", metavar="DATA", help=f"Use this corpus. {DATA_HELP}")]
DataArgument = Annotated[str, Argument(metavar="DATA", help=f"Read this corpus. {DATA_HELP}")]
OutCorpus = Annotated[
    str, Option(metavar="FILE", help="Write this .m2, .tsv, .csv or .jsonl, or SOURCE,REFERENCE.")
]
OutLayout = Annotated[
    str | None, Option(help="Write this layout, if the name in --out does not tell it.")
]
Beam = Annotated[int | None, Option(help="Decode with a beam of this size. A beam of 1 is greedy.")]
_SET = (
    "Change a setting of what the command runs, such as csa.cycles=3 for training, "
    "mapping.zeta=0.2 for an attack, or batch_size=32 for decoding. The flag may repeat."
)
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help=_SET)]
_DECODING = "Change a decoding setting, such as beam=5 or respell=false. The flag may repeat."
DecodingOption = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help=_DECODING)]
"""The annotation of `--decoding`, for a command whose `--set` means other settings."""
Reuse = flag(
    "Use an earlier output of the same sentences. This is the default.",
    None,
    bool,
    "--reuse/--no-reuse",
)
Encoding = Annotated[
    str | None, Option(help="Read files in this encoding, such as big5.", rich_help_panel=_FILES)
]

_reading_flag = partial(flag, rich_help_panel=_FILES)
_LAYOUTS = "m2, tsv, mucgec, csv, jsonl, parallel, nucle, lang8, nlpcc or cged"
_COLUMN = "from the column with this name, or this number from 1"
READING = {
    "layout": _reading_flag(f"Read the data in this layout: {_LAYOUTS}."),
    "tokenized": _reading_flag("Say whether spaces split tokens.", None, bool, "--tokenized/--raw"),
    "encoding": Encoding,
    "source_column": _reading_flag(f"Read the sources {_COLUMN}."),
    "reference_columns": _reading_flag(
        f"Read references {_COLUMN}. It may repeat.", kind=list[str], name="--reference-column"
    ),
    "header": _reading_flag("Say whether the first row names the columns.", kind=bool),
}
"""The flags that say how to read DATA. They are the keywords of `gecp.read_corpus`."""

CONTROLS = {
    "caution": flag("Use this caution instead of the checkpoint's.", kind=float, min=1),
    "ignore_types": flag(
        "Make no edit of this type. The flag may repeat.", "TYPE", list[str], "--ignore-type"
    ),
    "type_thresholds": flag(
        "Also require this confidence of this type. It may repeat.",
        "TYPE=P",
        list[str],
        "--type-threshold",
    ),
}
"""The flags that limit which edits are made. `with_controls` turns them into keywords of `load`."""


def with_controls(flags: dict[str, Any]) -> dict[str, Any]:
    """Turn the values of the flags in `CONTROLS` into keywords of `gecp.load`.

    Args:
        flags: A command's flags, in which None stands for a flag that was not given.

    Returns:
        The flags that were given.

    Example:
        >>> with_controls({"caution": None, "type_thresholds": ["PUNCT=0.8"]})
        {'type_thresholds': {'PUNCT': 0.8}}
    """
    flags = {key: value for key, value in flags.items() if value is not None}
    given = flags.get("type_thresholds", ())
    if bare := next((value for value in given if "=" not in value), None):
        raise gecp.GecpError(f"--type-threshold takes TYPE=P, such as PUNCT=0.8, not {bare!r}.")
    return flags | ({"type_thresholds": parse_overrides(given)} if given else {})


def with_options(command: Command, options: Mapping[str, Any]) -> Command:
    """Add options to a command, which receives them in its `**` parameter.

    Args:
        command: The command's function.
        options: The Typer annotation of each option, by its parameter's name. Every option is None
            by default.

    Returns:
        A function whose signature shows Typer the added options.

    Example:
        ```python
        def greet(**flags: str | None) -> None:
            print(flags["name"])

        app.command()(with_options(greet, {"name": Annotated[str | None, typer.Option()]}))
        ```
    """
    parameters = inspect.signature(command).parameters.values()
    declared = [p for p in parameters if p.kind != p.VAR_KEYWORD]
    optional = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
    added = [optional(name, annotation=kind) for name, kind in options.items()]

    @wraps(command)
    def run(**arguments: Any) -> None:
        command(**arguments)

    run.__annotations__ = {p.name: p.annotation for p in declared + added}
    vars(run)["__signature__"] = inspect.Signature(declared + added)
    return run


def forwards(**flags: Any) -> Callable[[Command], Command]:
    """Add flags that a command only passes on to the API.

    The command's `**` parameter receives the flags that were given, so the API's defaults apply.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            command(**{key: value for key, value in arguments.items() if value is not None})

        return with_options(run, flags)

    return decorate


def read_data(data: str, flags: dict[str, Any]) -> gecp.Corpus:
    """Read DATA as the `READING` flags say, and remove those flags from `flags`."""
    return gecp.read_corpus(data, **{key: flags.pop(key) for key in READING if key in flags})


def decoding(beam: int | None, assignments: list[str] | None) -> dict[str, Any]:
    return ({} if beam is None else {"beam": beam}) | parse_overrides(assignments or ())


def named_files(files: Sequence[str]) -> dict[str, str]:
    """Parse the values of a repeated `--file [NAME=]FILE`.

    Args:
        files: The values. A file without a name is named after its stem.

    Returns:
        Each file by its name.

    Raises:
        GecpError: Two different files have the same name.

    Example:
        >>> named_files(["sets/typos.m2", "hard=sets/other.m2"])
        {'typos': 'sets/typos.m2', 'hard': 'sets/other.m2'}
    """
    named: dict[str, str] = {}
    for given in files:
        name, equals, file = given.partition("=")
        if not equals or Path(given).exists():
            name, file = Path(given).stem, given
        if named.setdefault(name, file) != file:
            raise gecp.GecpError(f"Two files are called {name}. Name them as in --file NAME=FILE.")
    return named
