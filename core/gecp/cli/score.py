"""`gecp score`, `gecp compare` and `gecp evaluate`."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

import gecp
from gecp.cli import options
from gecp.cli.output import percent, print_fields, print_json
from gecp.cli.score_views import Views, format_false_alarms
from gecp.corpora.reading import read_text
from gecp.evaluation.analysis import RESAMPLES
from gecp.evaluation.api import analyze_checkpoint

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
Interval = Annotated[bool, Option("--interval", help="Add the 95% bootstrap interval.")]
Resamples = Annotated[int, Option(min=2, max=100_000, help="Draw this many bootstrap resamples.")]
Seed = Annotated[int, Option(help="Seed the bootstrap with this number.")]

_HYP = "Score this file, or - for standard input, with a line for each sentence. It may repeat."
_HYP_ENCODING = options.flag("Read the outputs in this encoding instead of detecting it.")
_SCORING = options.READING | {
    "metric": options.Metric,
    "lang": options.LangOption,
    "tokenizer": options.Tokenizer,
    "aligner": options.Aligner,
}


def _analyze(gold: str, outputs: list[str], flags: dict[str, Any]) -> list[gecp.Analysis]:
    corpus, encoding = options.read_data(gold, flags), flags.pop("hyp_encoding", None)
    return gecp.analyze(corpus, *outputs, encoding=encoding, **flags)


@options.forwards(hyp_encoding=_HYP_ENCODING, **_SCORING)
def score(
    gold: Gold,
    hyp: Annotated[list[str], Option(metavar="FILE", help=_HYP)],
    by_type: ByType = False,
    sentences: Sentences = False,
    interval: Interval = False,
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    views = Views(by_type, sentences, resamples if interval else None, seed)
    views.show(list(zip(hyp, _analyze(gold, hyp, flags), strict=True)), json)


@options.forwards(hyp_encoding=_HYP_ENCODING, **_SCORING)
def compare(
    gold: Gold,
    hyp: Annotated[list[str], Option(metavar="FILE", help="Give system A's output, then B's.")],
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    if len(hyp) != 2:
        raise gecp.GecpError(f"Give --hyp twice, once for each system, not {len(hyp)} time(s).")
    a, b = _analyze(gold, hyp, flags)
    result = a.compare(b, resamples, seed)
    if json:
        print_json({"metric": a.score.metric, **asdict(result), "signature": a.score.signature})
        return
    fields: dict[str, object] = {
        "A": f"{percent(a.score.value)}  {hyp[0]}",
        "B": f"{percent(b.score.value)}  {hyp[1]}",
        "A minus B": percent(result.difference),
        "95% interval": " to ".join(map(percent, result.interval)),
        "p": f"{result.p_value:.4f} (two-sided, {resamples:,} resamples)",
        "signature": a.score.signature,
    }
    print_fields(fields)


@options.forwards(
    threshold=options.Threshold, engine=options.EngineOption, critic=options.Critic, **_SCORING
)
def evaluate(
    ref: options.Ref,
    data: ScoredData = None,
    clean: Clean = None,
    beam: options.Beam = None,
    assignments: options.Assignments = None,
    by_type: ByType = False,
    sentences: Sentences = False,
    interval: Interval = False,
    json: options.JsonFlag = False,
    **flags: Any,
) -> None:
    if not (data or clean):
        raise gecp.GecpError("Give --data to score corrections, --clean for false alarms, or both.")
    text = read_text(clean, encoding=flags.get("encoding")) if clean else None
    loading = {key: flags[key] for key in ("lang", "threshold", "engine", "critic") if key in flags}
    decoding = options.decoding(beam, assignments)
    corpus = options.read_data(data, flags) if data else None
    alarms = gecp.false_alarms(ref, text, decoding=decoding, **loading) if text else None
    if corpus:
        views = Views(by_type, sentences, RESAMPLES if interval else None)
        analysis = analyze_checkpoint(ref, corpus, decoding=decoding, **flags)
        views.show([(ref, analysis)], json, alarms)
    elif alarms and json:
        print_json({"hyp": ref, "false_alarms": alarms.to_json()})
    elif alarms:
        print(f"False alarms: {format_false_alarms(alarms)}.")
