"""The commands that list and rank, all of which take the same filters."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Unpack

from typer import Option, Typer

from gecp.plugin import commands, log
from gecp.plugin.commands import JsonFlag, format_duration, percent, print_fields, print_json
from gecp_registry import rows
from gecp_registry.api import Registry
from gecp_registry.cli.output import Csv, plain, print_rows
from gecp_registry.selection import Filters

app = Typer()

_MAX_MENTIONED = 5
"""A notice names at most N other benchmarks."""
_FILTERS = {
    "lang": (str, "The language, such as en or zh."),
    "model": (str, "The architecture."),
    "method": (str, "The method of the run."),
    "trained_on": (str, "Training data: a file, or a corpus's name or fingerprint."),
    "licence": (list[str], "All its training data has this licence. Repeat it to allow several."),
    "data": (str, "The data that it was scored on, named in the same way."),
    "metric": (str, "The metric that it was scored by."),
    "benchmark": (int, "A number from `gecp registry benchmarks`."),
    "tag": (str, "A tag from `gecp registry tag`. A checkpoint has its run's tags too."),
}


def filtered(command: Callable[..., None]) -> Callable[..., None]:
    """Register a command, with an option for each filter in place of its `**filters`."""
    filters = {
        name: Annotated[kind | None, Option(help=text, rich_help_panel="Filters")]
        for name, (kind, text) in _FILTERS.items()
    }
    return app.command()(commands.with_options(command, filters))


@filtered
def best(json: JsonFlag = False, **filters: Unpack[Filters]) -> None:
    """Name the leading checkpoint on one benchmark: by default, the one that decides best."""
    leader = Registry().best(**filters)
    fields = asdict(leader)
    if json:
        print_json(fields)
        return
    del fields["others"]
    print_fields(fields | {"value": percent(leader.value)})
    _mention(list(leader.others))


@filtered
def leaderboard(
    seeds: Annotated[bool, Option("--seeds", help="Mean and spread over runs' seeds.")] = False,
    limit: Annotated[int | None, Option(min=1, help="Show only the first N.")] = None,
    json: JsonFlag = False,
    csv: Csv = False,
    **filters: Unpack[Filters],
) -> None:
    """Rank checkpoints on the benchmark that `best` takes."""
    registry = Registry()
    if seeds:
        columns = plain("rank", "model", "method") | {
            "mean": lambda group: percent(group.mean),
            "spread": lambda group: percent(group.spread),
            "seeds": lambda group: len(group.seeds),
            "runs": lambda group: " ".join(group.runs),
            "settings": lambda group: " ".join(f"{k}={v}" for k, v in group.settings.items()),
        }
        print_rows(rows.SeedGroup, registry.over_seeds(**filters)[:limit], json, csv, columns)
    else:
        columns = plain("rank", "checkpoint", "model", "method", "role") | {
            "value": lambda entry: percent(entry.value),
            "precision": lambda entry: percent(entry.precision),
            "recall": lambda entry: percent(entry.recall),
            "threshold": lambda entry: entry.decoding.get("threshold"),
            "": lambda entry: "removed" * entry.removed,
        }
        print_rows(rows.Entry, registry.leaderboard(**filters)[:limit], json, csv, columns)
    chosen, *others = registry.benchmarks(**filters)
    log.info(f"On benchmark {chosen.benchmark}: {chosen.data} ({chosen.signature}).")
    _mention([f"{other.data} ({other.metric})" for other in others])


@filtered
def benchmarks(json: JsonFlag = False, csv: Csv = False, **filters: Unpack[Filters]) -> None:
    """List what has been scored on, in the order in which `best` prefers it."""
    columns = plain("benchmark", "lang", "data", "metric")
    columns |= {"role": lambda row: "dev" if row.dev else "test"} | plain("signature")
    print_rows(rows.BenchmarkRow, Registry().benchmarks(**filters), json, csv, columns)


@filtered
def runs(
    status: Annotated[str | None, Option(help="Such as finished or interrupted.")] = None,
    json: JsonFlag = False,
    csv: Csv = False,
    **filters: Unpack[Filters],
) -> None:
    """List the runs, oldest first."""
    columns = plain("run", "status", "lang", "model", "method", "created")
    columns["time"] = lambda run: format_duration(run.seconds)
    columns["dev"] = lambda run: percent(run.value)
    columns["name"] = lambda run: run.name or ""
    columns["tags"] = lambda run: " ".join(run.tags)
    print_rows(rows.RunRow, Registry().runs(status=status, **filters), json, csv, columns)


@filtered
def checkpoints(
    removed: Annotated[bool, Option("--removed", help="Also list removed ones.")] = False,
    json: JsonFlag = False,
    csv: Csv = False,
    **filters: Unpack[Filters],
) -> None:
    """List the checkpoints, oldest first."""
    columns = plain("checkpoint", "lang", "model") | {"aliases": lambda row: " ".join(row.aliases)}
    columns["tags"] = lambda row: " ".join(row.tags)
    columns["path"] = lambda row: "removed" if row.removed else row.path
    listed = Registry().checkpoints(removed=removed, **filters)
    print_rows(rows.CheckpointRow, listed, json, csv, columns)


def _mention(others: list[str]) -> None:
    if others:
        more = "; and more" * (len(others) > _MAX_MENTIONED)
        log.info(
            f"Not compared, being other benchmarks: {'; '.join(others[:_MAX_MENTIONED])}{more}. "
            "`gecp registry benchmarks` lists all."
        )
