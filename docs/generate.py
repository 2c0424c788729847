"""Generates the command, settings and API references from the code while MkDocs builds the manual.

The introduction of each reference is an ordinary page, to which this script appends.
"""

import json
import pkgutil
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

import gecp.plugin
from gecp.cli import build_app
from gecp.plugin import catalog
from gecp.training.settings import Settings
from gecp_engine.decoding import Decoding
from gecp_torch import LoopOptions

API_MODULES = [
    "gecp",
    "gecp_registry",
    "gecp_csa",
    "gecp_ensemble",
    "gecp.plugin",
    *(module.name for module in pkgutil.iter_modules(gecp.plugin.__path__, "gecp.plugin.")),
    "gecp.testing",
    "gecp_engine",
    "gecp_engine.decoding",
    "gecp_engine.graphs",
    "gecp_torch",
    "gecp_torch.encoder_decoder",
]

Fields = dict[str, FieldInfo]


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()) for cell in cells) + " |"

    titles = list(header)
    return "\n".join([line(titles), line(["---"] * len(titles)), *map(line, rows)])


def built_in(kind: str) -> list[str]:
    """Return the names of gecp's own components of one kind, without those of other packages."""
    return [n for n in catalog().specs(kind) if catalog().provider(kind, n).package == "gecp"]


def commands() -> dict[str, Any]:
    """Return every command and subcommand by its full name, such as `gecp data get`."""
    by_name = {}
    for name in sorted(built_in("command")):
        # The application imports only the command that its arguments name.
        command = typer.main.get_command(build_app([name])).commands[name]
        by_name[f"gecp {name}"] = command
        for subname, subcommand in getattr(command, "commands", {}).items():
            by_name[f"gecp {name} {subname}"] = subcommand
    return by_name


def command_reference() -> Iterator[str]:
    for name, command in commands().items():
        context = typer.Context(command, info_name=name)
        yield f"{'#' * len(name.split())} {name}"
        yield command.help or ""
        yield f"```text\n{' '.join([name, *command.collect_usage_pieces(context)])}\n```"
        rows = []
        for parameter in command.params:
            if record := parameter.get_help_record(context):
                usage, description = record
                # Square brackets would be read as references to API objects.
                description = description.replace("[", "(").replace("]", ")")
                repeatable = " (repeatable)" if parameter.multiple else ""
                rows.append([f"`{usage}`", description.replace("<", "&lt;") + repeatable])
        if rows:
            yield table(["Argument or flag", "Description"], rows)


def fields(options: type[BaseModel], prefix: str = "") -> Fields:
    """Return the fields of an `Options` class by their dotted keys, with groups flattened."""
    by_key = {}
    for name, field in options.model_fields.items():
        key = prefix + (field.alias or name)
        is_group = isinstance(field.default, BaseModel)
        if not field.description:  # A subclass that only changes a default keeps the description.
            field = copy(field)
            inherited = (getattr(base, "model_fields", {}).get(name) for base in options.__mro__)
            field.description = next(
                (f.description for f in inherited if f and f.description), None
            )
        by_key |= fields(type(field.default), f"{key}.") if is_group else {key: field}
    return by_key


def component_options(kind: str) -> dict[str, type[BaseModel]]:
    return {name: catalog().load(kind, name).options for name in built_in(kind)}


def choices(annotation: Any) -> list[Any]:
    """Return the values of any `Literal` in an annotation, except the keys of a dictionary."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    inner = () if get_origin(annotation) is dict else get_args(annotation)
    return [value for argument in inner for value in choices(argument)]


def settings_table(settings: Fields) -> str:
    rows = []
    for key, field in settings.items():
        default = to_jsonable_python(field.get_default(call_default_factory=True))
        shown = "unset" if default is None else f"`{json.dumps(default, ensure_ascii=False)}`"
        description = field.description or ""
        values = [f"`{value}`" for value in choices(field.annotation)]
        if not all(value in description for value in values):
            description += f" The choices are {', '.join(values)}."
        rows.append([f"`{key}`", "required" if field.is_required() else shown, description])
    return table(["Key", "Default", "Description"], rows) if rows else "It has no settings."


def component_sections(kind: str, title: str, prefixed: bool = True) -> Iterator[str]:
    for name, options in component_options(kind).items():
        prefix = f"{name}." if prefixed else ""
        settings = fields(options, prefix)
        yield f"### {title} `{name}`"
        if issubclass(options, LoopOptions):
            yield "The model has the [training loop's settings](#the-training-loop), and these."
            for key, shared in fields(LoopOptions, prefix).items():
                if settings[key].default == shared.default:
                    del settings[key]
        yield settings_table(settings)


def settings_reference() -> Iterator[str]:
    run = fields(Settings)
    noise = {key: run.pop(key) for key in list(run) if key.startswith("noise.")}
    yield from ("## Runs", settings_table(run), "## Synthetic data", settings_table(noise))
    yield from ("## Models", "### The training loop")
    yield (
        "Every neural model has these settings under its own name, as in `tagger.epochs`. "
        "A model's section repeats a setting if the model has a different default."
    )
    yield settings_table(fields(LoopOptions))
    yield from component_sections("model", "Model")
    yield "## Decoding"
    yield "`gecp correct` and `gecp evaluate` take these settings for `seq2seq` and `esdesc`."
    yield settings_table(fields(Decoding))
    yield "## Methods"
    yield from component_sections("trainer", "Method")
    yield from ("## Attacks", "`gecp attack` and `gecp robustness` take these settings.")
    yield from component_sections("attacker", "Attack")
    yield from ("## Importers", "`gecp import` takes these settings.")
    yield from component_sections("importer", "Importer", prefixed=False)


def write_references() -> None:
    import mkdocs_gen_files

    def append(page: str, blocks: Iterable[str]) -> None:
        with mkdocs_gen_files.open(f"reference/{page}", "a", encoding="utf-8") as file:
            file.write("".join(f"\n{block}\n" for block in blocks))

    append("cli.md", command_reference())
    append("settings.md", settings_reference())
    links = "\n".join(f"- [`{module}`](api/{module}.md)" for module in API_MODULES)
    append("api.md", ["## Modules", links])
    for module in API_MODULES:
        append(f"api/{module}.md", [f"# {module}", f"::: {module}"])


if __name__ == "<run_path>":  # mkdocs-gen-files runs the script under this name.
    write_references()
