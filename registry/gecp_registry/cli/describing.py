"""The commands about one run or checkpoint."""

from typing import Annotated

import tomli_w
from typer import Argument, Typer

from gecp.plugin import Cycle, log
from gecp.plugin.commands import (
    JsonFlag,
    LangOption,
    format_duration,
    percent,
    print_cycles,
    print_fields,
    print_json,
    print_table,
    print_text,
)
from gecp.plugin.runs import Json
from gecp_registry import rows
from gecp_registry.api import Registry
from gecp_registry.cli.output import Csv, plain, print_rows

app = Typer()

Name = Annotated[
    str, Argument(help="A run's id or name; a checkpoint's id, alias or folder; best.")
]


@app.command()
def show(name: Name, lang: LangOption = None, json: JsonFlag = False) -> None:
    """Show a run's cycles and settings, or a checkpoint's lineage and scores."""
    found = Registry().show(name, lang)
    (print_json if json else _print_run if "stages" in found else _print_checkpoint)(found)


@app.command()
def lineage(name: Name, lang: LangOption = None, json: JsonFlag = False, csv: Csv = False) -> None:
    """Show what a checkpoint was trained from, and all that was trained from it."""
    found = Registry().lineage(name, lang)
    first = found[0].generation

    def indented(own: rows.Relative) -> str:
        return "  " * (own.generation - first) + own.checkpoint + " *" * (not own.generation)

    columns = {"checkpoint": indented} | plain("run", "method", "status")
    print_rows(rows.Relative, found, json, csv, columns)


@app.command()
def diff(
    first: Name,
    second: Name,
    lang: LangOption = None,
    json: JsonFlag = False,
    csv: Csv = False,
) -> None:
    """Show the settings and data in which two runs differ."""
    found = Registry().diff(first, second, lang)
    print_rows(rows.Difference, found, json, csv, plain("setting", "first", "second"))
    if not found:
        log.info("They have the same settings and data.")


def _print_run(run: Json) -> None:
    keys = ["run", "name", "status", "created", "checkpoint", "remark", "error"]
    print_fields(
        {key: run[key] for key in keys if run[key]} | {"time": format_duration(run["seconds"])}
    )
    if run["cycles"]:
        print()
        print_cycles([Cycle(**cycle) for cycle in run["cycles"]], run["checkpoint"])
    print()
    done = ([name, r.get("steps"), r.get("sentences")] for name, r in run["stages"].items())
    print_table(["stage", "steps", "sentences"], (row for row in done if any(row[1:])))
    print_text(f"\n{tomli_w.dumps(run['settings'])}", end="")


def _print_checkpoint(checkpoint: Json) -> None:
    fields = {key: checkpoint[key] for key in ("checkpoint", "path", "lang", "model", "run")}
    fields |= {"path": "removed"} if checkpoint["removed"] else {}
    fields["aliases"] = ", ".join(checkpoint["aliases"]) or None
    corpora = ", ".join(f"{c['name']} (licence: {c['licence']})" for c in checkpoint["corpora"])
    print_fields(fields | {"lineage": " < ".join(checkpoint["lineage"]) or None, "data": corpora})
    print()
    print_table(
        ["data", "role", "value", "threshold", "signature"],
        (
            [s["data"], s["role"], percent(s["value"]), s["threshold"], s["signature"]]
            for s in checkpoint["scores"]
        ),
    )
