"""`gecp score`, `gecp compare` and `gecp evaluate`."""

from dataclasses import asdict
from typing import Annotated, Unpack

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import percent, print_fields, print_json
from gecp.cli.score_views import Views
from gecp.corpora.reading import Reading
from gecp.evaluation.analysis import RESAMPLES
from gecp.evaluation.api import evaluate_in_full

Gold = Annotated[str, Option(metavar="DATA", help=options.DATA_HELP)]
ByType = Annotated[bool, Option("--by-type", help="Add precision and recall by error type.")]
Sentences = Annotated[bool, Option("--sentences", help="Add each hit, false alarm and miss.")]
Interval = Annotated[bool, Option("--interval", help="Add the 95% bootstrap interval.")]
Resamples = Annotated[int, Option(min=2, max=100_000, help="The size of a bootstrap.")]
HypEncoding = Annotated[str | None, Option(help="The outputs' encoding. Default: detected.")]
Seed = Annotated[int, Option(help="The seed of a bootstrap.")]


@options.reads_data
def score(
    gold: Gold,
    hyp: Annotated[
        list[str],
        Option(
            metavar="FILE", help="One line for each sentence, or -. Repeat it for more systems."
        ),
    ],
    metric: options.Metric = None,
    lang: options.LangOption = None,
    by_type: ByType = False,
    sentences: Sentences = False,
    interval: Interval = False,
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    hyp_encoding: HypEncoding = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    corpus = gecp.read_corpus(gold, **reading)
    found = gecp.analyze(
        corpus,
        *hyp,
        metric=metric,
        lang=lang,
        tokenizer=tokenizer,
        aligner=aligner,
        encoding=hyp_encoding,
    )
    views = Views(by_type, sentences, resamples if interval else None, seed)
    views.show(list(zip(hyp, found, strict=True)), json)


@options.reads_data
def compare(
    gold: Gold,
    hyp: Annotated[list[str], Option(metavar="FILE", help="Give it twice: system A, then B.")],
    metric: options.Metric = None,
    lang: options.LangOption = None,
    resamples: Resamples = RESAMPLES,
    seed: Seed = 0,
    hyp_encoding: HypEncoding = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    if len(hyp) != 2:
        raise gecp.GecpError(f"Give --hyp twice, once for each system, not {len(hyp)} time(s).")
    corpus = gecp.read_corpus(gold, **reading)
    a, b = gecp.analyze(
        corpus,
        *hyp,
        metric=metric,
        lang=lang,
        tokenizer=tokenizer,
        aligner=aligner,
        encoding=hyp_encoding,
    )
    result = a.compare(b, resamples, seed)
    if json:
        print_json({"metric": a.score.metric, **asdict(result), "signature": a.score.signature})
        return
    print_fields(
        {
            "A": f"{percent(a.score.value)}  {hyp[0]}",
            "B": f"{percent(b.score.value)}  {hyp[1]}",
            "A minus B": percent(result.difference),
            "95% interval": " to ".join(map(percent, result.interval)),
            "p": f"{result.p_value:.4f} (two-sided, {resamples:,} resamples)",
            "signature": a.score.signature,
        }
    )


@options.reads_data
def evaluate(
    ref: Annotated[str, Argument(help="A checkpoint's id or folder, or best.")],
    data: Annotated[str, Option("--data", metavar="DATA", help=options.DATA_HELP)],
    metric: options.Metric = None,
    lang: options.LangOption = None,
    threshold: options.Threshold = None,
    engine: options.EngineOption = "auto",
    critic: options.Critic = None,
    beam: options.Beam = None,
    assignments: options.Decoding = None,
    by_type: ByType = False,
    sentences: Sentences = False,
    interval: Interval = False,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    json: options.JsonFlag = False,
    **reading: Unpack[Reading],
) -> None:
    corpus = gecp.read_corpus(data, **reading)
    decoding = options.decoding(beam, assignments)
    found = evaluate_in_full(
        ref, corpus, metric, lang, threshold, engine, tokenizer, aligner, decoding, critic
    )
    Views(by_type, sentences, RESAMPLES if interval else None).show([(ref, found)], json)
