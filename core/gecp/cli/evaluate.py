"""`gecp evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import gecp
from gecp.checkpoints.store import Json
from gecp.cli import options
from gecp.cli.output import print_json, print_table
from gecp.cli.score import SCORING, ByType, Errors, Interval, Outcomes, Sentences, Types
from gecp.cli.score_views import Listing, Views, format_false_alarms
from gecp.cli.sweep_view import sweep_records, sweep_table, write_sweep
from gecp.corpora.reading import read_text
from gecp.corpora.writing import check_file
from gecp.evaluation.analysis import RESAMPLES
from gecp.evaluation.api import analyze_outputs, benchmark_for, checkpoint_for, count_false_alarms
from gecp.evaluation.outputs import OutputCache
from gecp.evaluation.pages.rendering import check_page
from gecp.evaluation.sweep import sweep_thresholds
from gecp.system.atomic import atomic_write

ScoredData = Annotated[
    str | None, Option("--data", metavar="DATA", help=f"Score this corpus. {options.DATA_HELP}")
]
Clean = Annotated[
    str | None,
    Option(metavar="FILE", help="Report the share of these correct sentences that are changed."),
]
Sweep = Annotated[
    Path | None, Option(metavar="FILE.html", help="Plot the scores against the threshold here.")
]
_LOADING = "engine", "critic", "reuse", *options.CONTROLS


@options.forwards(
    threshold=options.Threshold,
    engine=options.EngineOption,
    critic=options.Critic,
    reuse=options.Reuse,
    **options.CONTROLS,
    **SCORING,
)
def evaluate(
    ref: options.Ref,
    data: ScoredData = None,
    clean: Clean = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the output here.")] = None,
    sweep: Sweep = None,
    beam: options.Beam = None,
    assignments: options.Assignments = None,
    by_type: ByType = False,
    sentences: Sentences = False,
    types: Types = None,
    outcomes: Outcomes = None,
    errors: Errors = None,
    interval: Interval = False,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    _check_files([out, errors, sweep], data, clean)
    if sweep:
        check_page(sweep, "--sweep")
    flags = options.with_controls(flags)
    text = read_text(clean, encoding=flags.get("encoding")) if clean else None
    corpus = options.read_data(data, flags) if data else None
    if not (first := corpus or text):
        raise gecp.GecpError("Give --data to score corrections, --clean for false alarms, or both.")
    checkpoint = checkpoint_for(first, ref, flags.pop("lang", None))
    loading = {key: flags.pop(key) for key in _LOADING if key in flags}
    outputs = OutputCache(checkpoint, decoding=options.decoding(beam, assignments), **loading)
    alarms = count_false_alarms(outputs, text, flags.get("threshold")) if text else None
    extra: Json = {"checkpoint": checkpoint.id}
    extra |= {"false_alarms": alarms.to_json()} if alarms else {}
    if corpus:
        threshold = flags.pop("threshold", None)
        benchmark = benchmark_for(checkpoint, corpus, **flags)
        analysis = analyze_outputs(outputs, benchmark, threshold)
        if out:
            _write_output(corpus, analysis, out)
        if sweep:
            points = sweep_thresholds(outputs, benchmark, text)
            write_sweep(
                points, checkpoint, corpus.name, text.name if text else "its references", sweep
            )
            extra["sweep"] = sweep_records(points)
        listing = Listing(sentences, types, outcomes, errors)
        Views(by_type, listing, RESAMPLES if interval else None).show(
            [(ref, analysis)], json, extra
        )
        if sweep and not json:
            print()
            print_table(*sweep_table(points))
    elif json:
        print_json({"hyp": ref, **extra})
    if alarms and not json:
        print("\n" * bool(corpus) + f"False alarms: {format_false_alarms(alarms)}.")


def _check_files(files: list[Path | None], data: str | None, clean: str | None) -> None:
    for number, file in enumerate(files):
        if file and not data:
            raise gecp.GecpError("--out, --errors and --sweep need --data.")
        if file:
            check_file(file, [data, clean, *files[:number]])


def _write_output(corpus: gecp.Corpus, analysis: gecp.Analysis, out: Path) -> None:
    """Write a line for each sentence. One without a reference is not corrected, and is copied."""
    outputs, is_whole = iter(analysis.hypotheses), len(analysis.examples) == corpus.stats.sentences
    lines = (next(outputs) if e.references or is_whole else e.source for e in corpus)
    with atomic_write(out) as draft:
        draft.write_text("".join(f"{' '.join(line.splitlines())}\n" for line in lines), "utf-8")
