"""`gecp registry`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import tomli_w
from typer import Argument, Option, Typer

import gecp
from gecp.cli import options
from gecp.cli.output import percent, print_cycles, print_fields, print_json, print_table
from gecp.console import clock, log
from gecp.store import Cycle, Json, find_checkpoint
from gecp_registry import queries
from gecp_registry.database import Database

app = Typer(no_args_is_help=True)


@app.command()
def best(
    lang: options.Lang = None,
    model: Annotated[str | None, Option(help="Only this architecture.")] = None,
    data: Annotated[str | None, Option("--data", metavar="DATA", help="Rank on this.")] = None,
    metric: Annotated[str | None, Option(help="Rank by this metric.")] = None,
    json: options.Json = False,
) -> None:
    """Name the leading checkpoint on one benchmark: by default, the latest run's dev set."""
    found = gecp.best(lang, model=model, data=data, metric=metric)
    fields = asdict(found)
    if json:
        print_json(fields)
        return
    del fields["others"]
    print_fields(fields | {"value": percent(found.value)})
    if found.others:
        log.info(f"Not compared, being other benchmarks: {'; '.join(found.others)}.")


@app.command()
def runs(lang: options.Lang = None, json: options.Json = False) -> None:
    """List the runs, oldest first."""
    with Database().reading() as connection:
        found = queries.list_runs(connection, lang)
    if json:
        print_json(found)
        return
    keys = ["run", "status", "lang", "model", "method", "created"]
    rows = ([*(r[key] for key in keys), clock(r["seconds"]), percent(r["value"])] for r in found)
    print_table([*keys, "time", "dev"], rows)


@app.command()
def checkpoints(lang: options.Lang = None, json: options.Json = False) -> None:
    """List the checkpoints, oldest first."""
    with Database().reading() as connection:
        found = queries.list_checkpoints(connection, lang)
    if json:
        print_json(found)
        return
    keys = ["checkpoint", "lang", "model", "path"]
    print_table(keys, ([row[key] for key in keys] for row in found))


@app.command()
def show(
    name: Annotated[str, Argument(help="A run's id; a checkpoint's id or folder; or best.")],
    lang: options.Lang = None,
    json: options.Json = False,
) -> None:
    """Show a run's cycles and settings, or a checkpoint's lineage and scores."""
    with Database().reading() as connection:
        run = queries.describe_run(connection, name)
        found = run or queries.describe_checkpoint(connection, name)
        if not found and (name == "best" or Path(name).is_dir()):
            found = queries.describe_checkpoint(connection, find_checkpoint(name, lang).id)
    if not found:
        raise gecp.GecpError(
            f"The registry has no run or checkpoint {name!r}. "
            "`gecp registry runs` and `gecp registry checkpoints` list them."
        )
    (print_json if json else _print_run if run else _print_checkpoint)(found)


def _print_run(run: Json) -> None:
    keys = ["run", "status", "created", "checkpoint", "remark", "error"]
    print_fields({key: run[key] for key in keys if run[key]} | {"time": clock(run["seconds"])})
    if run["cycles"]:
        print()
        print_cycles([Cycle(**cycle) for cycle in run["cycles"]], run["checkpoint"])
    print()
    done = ([name, r.get("steps"), r.get("sentences")] for name, r in run["stages"].items())
    print_table(["stage", "steps", "sentences"], (row for row in done if any(row[1:])))
    print(f"\n{tomli_w.dumps(run['settings'])}", end="")


def _print_checkpoint(checkpoint: Json) -> None:
    fields = {key: checkpoint[key] for key in ("checkpoint", "path", "lang", "model", "run")}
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
