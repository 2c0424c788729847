"""`gecp score` and `gecp evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import gecp
from gecp.cli import options
from gecp.cli.output import print_json
from gecp.cli.score_views import Listing, Outcome, Views, format_false_alarms
from gecp.corpora.reading import read_text
from gecp.corpora.writing import check_file
from gecp.evaluation.analysis import RESAMPLES
from gecp.evaluation.api import analyze_checkpoint, checkpoint_for
from gecp.system.atomic import atomic_write

Gold = Annotated[str, Option(metavar="DATA", help=f"Score against this gold. {options.DATA_HELP}")]
ScoredData = Annotated[
    str | None, Option("--data", metavar="DATA", help=f"Score this corpus. {options.DATA_HELP}")
]
Clean = Annotated[
    str | None,
    Option(metavar="FILE", help="Report the share of these correct sentences that are changed."),
]
ByType = Annotated[bool, Option("--by-type", help="Add precision and recall by error type.")]
Sentences = Annotated[bool, Option("--sentences", help="List each hit, false alarm and miss.")]
Types = Annotated[
    list[str] | None, Option("--type", help="List only this error type. The flag may repeat.")
]
Outcomes = Annotated[
    list[Outcome] | None, Option("--outcome", help="List only this outcome. The flag may repeat.")
]
Errors = Annotated[Path | None, Option(metavar="FILE", help="Write the list to this CSV file.")]
Interval = Annotated[bool, Option("--interval", help="Add the 95% bootstrap interval.")]
Resamples = Annotated[int, Option(min=2, max=100_000, help="Draw this many bootstrap resamples.")]
Seed = Annotated[int, Option(help="Seed the bootstrap with this number.")]

_HYP = "Score this file, or - for standard input, with a line for each sentence. It may repeat."
_LOADING = {"lang", "threshold", "engine", "critic", *options.CONTROLS}
HYP_ENCODING = options.flag("Read the outputs in this encoding instead of detecting it.")
SCORING = options.READING | {
    "metric": options.Metric,
    "lang": options.LangOption,
    "tokenizer": options.Tokenizer,
    "aligner": options.Aligner,
}


def analyze_files(gold: str, outputs: list[str], flags: dict[str, Any]) -> list[gecp.Analysis]:
    corpus, encoding = options.read_data(gold, flags), flags.pop("hyp_encoding", None)
    return gecp.analyze(corpus, *outputs, encoding=encoding, **flags)


@options.forwards(hyp_encoding=HYP_ENCODING, **SCORING)
def score(
    gold: Gold,
    hyp: Annotated[list[str], Option(metavar="FILE", help=_HYP)],
    by_type: ByType = False,
    sentences: Sentences = False,
    types: Types = None,
    outcomes: Outcomes = None,
    errors: Errors = None,
    interval: Interval = False,
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    if errors:
        check_file(errors, [gold, *hyp])
    listing = Listing(sentences, types, outcomes, errors)
    views = Views(by_type, listing, resamples if interval else None, seed)
    views.show(list(zip(hyp, analyze_files(gold, hyp, flags), strict=True)), json)


@options.forwards(
    threshold=options.Threshold,
    engine=options.EngineOption,
    critic=options.Critic,
    **options.CONTROLS,
    **SCORING,
)
def evaluate(
    ref: options.Ref,
    data: ScoredData = None,
    clean: Clean = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the output here.")] = None,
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
    if not (data or clean):
        raise gecp.GecpError("Give --data to score corrections, --clean for false alarms, or both.")
    for file in filter(None, [out, errors]):
        if not data:
            raise gecp.GecpError("--out and --errors need --data.")
        check_file(file, [data, clean, out if file is errors else None])
    flags = options.with_controls(flags)
    text = read_text(clean, encoding=flags.get("encoding")) if clean else None
    loading = {key: flags[key] for key in flags.keys() & _LOADING}
    decoding = options.decoding(beam, assignments)
    corpus = options.read_data(data, flags) if data else None
    alarms = gecp.false_alarms(ref, text, decoding=decoding, **loading) if text else None
    if corpus:
        listing = Listing(sentences, types, outcomes, errors)
        views = Views(by_type, listing, RESAMPLES if interval else None)
        checkpoint = checkpoint_for(corpus, ref, flags.get("lang"))
        analysis = analyze_checkpoint(checkpoint.path, corpus, decoding=decoding, **flags)
        if out:
            _write_output(corpus, analysis, out)
        views.show([(ref, analysis)], json, alarms, checkpoint.id)
    elif alarms and json:
        print_json({"hyp": ref, "false_alarms": alarms.to_json()})
    elif alarms:
        print(f"False alarms: {format_false_alarms(alarms)}.")


def _write_output(corpus: gecp.Corpus, analysis: gecp.Analysis, out: Path) -> None:
    """Write a line for each sentence. One without a reference is not corrected, and is copied."""
    outputs = iter(analysis.hypotheses)
    lines = (next(outputs) if example.references else example.source for example in corpus)
    with atomic_write(out) as draft:
        draft.write_text("".join(f"{' '.join(line.splitlines())}\n" for line in lines), "utf-8")
