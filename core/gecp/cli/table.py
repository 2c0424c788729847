"""`gecp table`."""

import csv
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pylatexenc.latexencode import unicode_to_latex
from typer import Argument, Option

from gecp.cli import options
from gecp.cli.output import escape_formula, percent, print_json, print_table, print_text
from gecp.cli.score import Resamples, Seed
from gecp.corpora.reading import read_corpus
from gecp.evaluation.analysis import RESAMPLES
from gecp.evaluation.api import analyze_checkpoint, checkpoint_for
from gecp.evaluation.table import Cell, tabulate
from gecp.system.console import log

Format = Literal["text", "markdown", "latex", "csv"]
Rows = Sequence[Sequence[str]]

_LEVEL = 0.05
_DATA = f"Add this corpus as a column. {options.DATA_HELP} The flag may repeat."
_BASELINE = "Test each other checkpoint against this one."


@options.forwards(metric=options.Metric, lang=options.LangOption, engine=options.EngineOption)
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
    corpora = [read_corpus(name) for name in dict.fromkeys(data)]
    given = [*filter(None, [baseline]), *refs]
    found = {ref: checkpoint_for(corpora[0], ref, flags.get("lang")) for ref in given}
    names: dict[str, str] = {}  # A checkpoint that is named twice has one row.
    for ref, checkpoint in found.items():
        names.setdefault(checkpoint.id, ref)
    analyses = [
        [analyze_checkpoint(found[ref].path, corpus, **flags) for corpus in corpora]
        for ref in names.values()
    ]
    cells = tabulate(analyses, 0 if baseline else None, resamples, seed)
    records = [
        {"checkpoint": checkpoint, "data": corpus.name, **asdict(cell)}
        for checkpoint, row in zip(names, cells, strict=True)
        for corpus, cell in zip(corpora, row, strict=True)
    ]
    if json:
        print_json(records)
    elif format == "csv":
        _print_csv(records)
    else:
        titles = (f"{c.name} ({a.score.metric})" for c, a in zip(corpora, analyses[0], strict=True))
        rows = [[ref, *map(_describe, row)] for ref, row in zip(names.values(), cells, strict=True)]
        printers = {"text": print_table, "markdown": _print_markdown, "latex": _print_latex}
        printers[format](["checkpoint", *titles], rows)
        marks = f" * marks p < {_LEVEL} against the first row, after Holm's correction."
        log.info("The brackets hold 95% bootstrap intervals." + marks * bool(baseline))


def _describe(cell: Cell) -> str:
    mark = "*" if cell.p_value is not None and cell.p_value < _LEVEL else ""
    return f"{percent(cell.value)}{mark} ({', '.join(map(percent, cell.interval))})"


def _print_csv(records: Sequence[dict[str, Any]]) -> None:
    columns = "checkpoint", "data", "value", "low", "high", "difference", "p_value", "signature"
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    for record in records:
        flat = record | dict(zip(("low", "high"), record["interval"], strict=True))
        writer.writerow(escape_formula(flat[column]) for column in columns)


def _print_markdown(header: Sequence[str], rows: Rows) -> None:
    escaped = [[re.sub(r"([\\`*_|<\[])", r"\\\1", text) for text in r] for r in (header, *rows)]
    escaped.insert(1, ["---", *["---:"] * len(header[1:])])
    for row in escaped:
        print_text(f"| {' | '.join(row)} |")


def _print_latex(header: Sequence[str], rows: Rows) -> None:
    def line(row: Sequence[str]) -> str:
        cells = (unicode_to_latex(text, unknown_char_warning=False) for text in row)
        return " & ".join(f"{{{cell}}}" for cell in cells) + r" \\"

    rule, start = r"\hline", rf"\begin{{tabular}}{{l{'r' * len(header[1:])}}}"
    for text in (start, rule, line(header), rule, *map(line, rows), rule, r"\end{tabular}"):
        print_text(text)
