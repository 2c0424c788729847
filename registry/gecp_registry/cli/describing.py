"""The commands that describe one run or checkpoint."""

from typing import Annotated

import tomli_w
from typer import Argument, Typer

from gecp.plugin import Cycle, commands, log
from gecp.plugin.commands import JsonFlag, LangOption, print_fields, print_json, print_table
from gecp.plugin.runs import Json
from gecp_registry import rows
from gecp_registry.api import Registry
from gecp_registry.cli.output import Csv, plain, print_rows

app = Typer()

Name = Annotated[str, Argument(help="A run's id or name; a checkpoint's id, alias, folder; best.")]


@app.command()
def show(name: Name, lang: LangOption = None, json: JsonFlag = False) -> None:
    """Show a run's cycles and settings, or a checkpoint's lineage and scores."""
    details = Registry().show(name, lang)
    (print_json if json else _print_run if "stages" in details else _print_checkpoint)(details)


@app.command()
def lineage(name: Name, lang: LangOption = None, json: JsonFlag = False, csv: Csv = False) -> None:
    """Show what a checkpoint was trained from, and all that was trained from it."""
    relatives = Registry().lineage(name, lang)
    oldest = relatives[0].generation

    def indented(row: rows.Relative) -> str:
        return "  " * (row.generation - oldest) + row.checkpoint + " *" * (not row.generation)

    columns = {"checkpoint": indented} | plain("run", "method", "status")
    print_rows(rows.Relative, relatives, json, csv, columns)


@app.command()
def diff(
    first: Name, second: Name, lang: LangOption = None, json: JsonFlag = False, csv: Csv = False
) -> None:
    """Show the settings and data in which two runs differ."""
    differences = Registry().diff(first, second, lang)
    print_rows(rows.Difference, differences, json, csv, plain("setting", "first", "second"))
    if not differences:
        log.info("They have the same settings and data.")


def _annotations(subject: Json) -> Json:
    fields = {"tags": ", ".join(subject["tags"]), "note": subject["note"]}
    return {key: text for key, text in fields.items() if text}


def _print_run(run: Json) -> None:
    keys = ["run", "name", "status", "created", "checkpoint", "remark", "error"]
    fields = {key: run[key] for key in keys if run[key]}
    print_fields(fields | {"time": commands.format_duration(run["seconds"])} | _annotations(run))
    if run["cycles"]:
        print()
        commands.print_cycles([Cycle(**cycle) for cycle in run["cycles"]], run["checkpoint"])
    print()
    done = ([name, r.get("steps"), r.get("sentences")] for name, r in run["stages"].items())
    print_table(["stage", "steps", "sentences"], (row for row in done if any(row[1:])))
    commands.print_text(f"\n{tomli_w.dumps(run['settings'])}", end="")


def _print_checkpoint(checkpoint: Json) -> None:
    fields = {key: checkpoint[key] for key in ("checkpoint", "path", "lang", "model", "run")}
    fields |= {"path": "removed"} if checkpoint["removed"] else {}
    fields["aliases"] = ", ".join(checkpoint["aliases"]) or None
    corpora = ", ".join(f"{c['name']} (licence: {c['licence']})" for c in checkpoint["corpora"])
    fields |= {"lineage": ", ".join(checkpoint["lineage"]) or None, "data": corpora}
    print_fields(fields | _annotations(checkpoint))
    print()
    titles = ["data", "role", "value", "threshold", "signature"]
    scores = (score | {"value": commands.percent(score["value"])} for score in checkpoint["scores"])
    print_table(titles, ([score[title] for title in titles] for score in scores))
