"""`gecp table`."""

import csv
import sys
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import escape_formula, print_json, print_table
from gecp.cli.score import Resamples, Seed
from gecp.corpora.reading import read_corpus
from gecp.evaluation.analysis import RESAMPLES
from gecp.evaluation.table import LEVEL
from gecp.system.console import log

Format = Literal["text", "markdown", "latex", "csv"]

_DATA = f"Add this corpus as a column. {options.DATA_HELP} The flag may repeat."
_BASELINE = "Test each other checkpoint against this one."


@options.forwards(
    metric=options.Metric, lang=options.LangOption, engine=options.EngineOption, reuse=options.Reuse
)
def table(
    refs: Annotated[list[str], Argument(metavar="REF...", help="Give ids, aliases or folders.")],
    data: Annotated[list[str], Option("--data", metavar="DATA", help=_DATA)],
    baseline: Annotated[str | None, Option(metavar="REF", help=_BASELINE)] = None,
    format: Annotated[Format, Option(help="Print the table in this format.")] = "text",
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    corpora = {name: read_corpus(name) for name in data}
    is_distinct = len({corpus.name for corpus in corpora.values()}) == len(corpora)
    columns = {corpus.name if is_distinct else name: corpus for name, corpus in corpora.items()}
    scores = gecp.table(refs, columns, baseline=baseline, resamples=resamples, seed=seed, **flags)
    if json:
        print_json(scores.records())
    elif format == "csv":
        _print_csv(scores.records())
    else:
        header, *rows = scores.rows()
        if format == "text":
            print_table(header, rows)
        else:
            print(scores.to_latex() if format == "latex" else scores.to_markdown())
        marks = f" * marks p < {LEVEL} against the first row, after Holm's correction."
        log.info("The brackets hold 95% bootstrap intervals." + marks * bool(baseline))


def _print_csv(records: Sequence[dict[str, Any]]) -> None:
    columns = "checkpoint", "data", "value", "low", "high", "difference", "p_value", "signature"
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    for record in records:
        flat = record | dict(zip(("low", "high"), record["interval"], strict=True))
        writer.writerow(escape_formula(flat[column]) for column in columns)
