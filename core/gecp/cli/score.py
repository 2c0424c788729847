"""`gecp score`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import gecp
from gecp.cli import options
from gecp.cli.score_views import Listing, Outcome, Views
from gecp.corpora.reading import read_text
from gecp.corpora.writing import check_file
from gecp.evaluation.analysis import RESAMPLES

Gold = Annotated[
    str | None, Option(metavar="DATA", help=f"Score against this gold. {options.DATA_HELP}")
]
Source = Annotated[
    str | None,
    Option(metavar="FILE", help="For a reference-free metric, give only these source sentences."),
]
ByType = Annotated[bool, Option("--by-type", help="Add precision and recall by error type.")]
Sentences = Annotated[bool, Option("--sentences", help="List each hit, false alarm and miss.")]
Types = Annotated[
    list[str] | None, Option("--type", help="List only this error type. The flag may repeat.")
]
Outcomes = Annotated[
    list[Outcome] | None, Option("--outcome", help="List only this outcome. The flag may repeat.")
]
Errors = Annotated[
    Path | None, Option(metavar="FILE", help="Write the list to this CSV or HTML file.")
]
Interval = Annotated[bool, Option("--interval", help="Add the 95% bootstrap interval.")]
Resamples = Annotated[int, Option(min=2, max=100_000, help="Draw this many bootstrap resamples.")]
Seed = Annotated[int, Option(help="Seed the bootstrap with this number.")]

_HYP = "Score this file, or - for standard input, with a line for each sentence. It may repeat."
HYP_ENCODING = options.flag("Read the outputs in this encoding instead of detecting it.")
SCORING = options.READING | {
    "metric": options.Metric,
    "lang": options.LangOption,
    "tokenizer": options.Tokenizer,
    "aligner": options.Aligner,
}


def analyze_files(
    gold: gecp.Corpus, outputs: list[str], flags: dict[str, Any]
) -> list[gecp.Analysis]:
    return gecp.analyze(gold, *outputs, encoding=flags.pop("hyp_encoding", None), **flags)


@options.forwards(hyp_encoding=HYP_ENCODING, **SCORING)
def score(
    hyp: Annotated[list[str], Option(metavar="FILE", help=_HYP)],
    gold: Gold = None,
    source: Source = None,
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
    if gold and not source:
        corpus = options.read_data(gold, flags)
    elif source and not gold:
        corpus = _read_sources(source, flags)
    else:
        raise gecp.GecpError("Give --gold, or else --source for a reference-free metric.")
    listing = Listing(sentences, types, outcomes, errors)
    views = Views(by_type, listing, resamples if interval else None, seed)
    views.show(list(zip(hyp, analyze_files(corpus, hyp, flags), strict=True)), json)


def _read_sources(file: str, flags: dict[str, Any]) -> gecp.Corpus:
    reading = {key: flags.pop(key) for key in options.READING if key in flags}
    if reading.keys() - {"tokenized", "encoding"}:
        raise gecp.GecpError("--source is plain text, without a layout or columns. Use --gold.")
    text = read_text(file, **reading)
    return gecp.Corpus.of(text.name, (replace(example, references=()) for example in text))
