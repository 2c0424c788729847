"""`gecp score` and `gecp evaluate`."""

from typing import Annotated

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import percent, print_fields, print_json


def score(
    gold: Annotated[str, Option(metavar="DATA", help=options.DATA_HELP)],
    hyp: Annotated[str, Option(metavar="FILE", help="One line for each sentence, or -.")],
    metric: options.Metric = None,
    lang: options.Lang = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    layout: options.Layout = None,
    tokenized: options.Tokenized = None,
    encoding: options.Encoding = None,
    json: options.Json = False,
) -> None:
    """Score a system's output against gold corrections."""
    corpus = gecp.read_corpus(gold, layout=layout, tokenized=tokenized, encoding=encoding)
    result = gecp.score(corpus, hyp, metric=metric, lang=lang, tokenizer=tokenizer, aligner=aligner)
    _report(result, json)


def evaluate(
    ref: Annotated[str, Argument(help="A checkpoint's id or folder, or best.")],
    data: Annotated[str, Option("--data", metavar="DATA", help=options.DATA_HELP)],
    metric: options.Metric = None,
    lang: options.Lang = None,
    threshold: options.Threshold = None,
    engine: options.Engine = "auto",
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    layout: options.Layout = None,
    tokenized: options.Tokenized = None,
    encoding: options.Encoding = None,
    json: options.Json = False,
) -> None:
    """Score a checkpoint on a corpus, and record the result in the registry."""
    result = gecp.evaluate(
        ref,
        gecp.read_corpus(data, layout=layout, tokenized=tokenized, encoding=encoding),
        metric=metric,
        lang=lang,
        threshold=threshold,
        engine=engine,
        tokenizer=tokenizer,
        aligner=aligner,
    )
    _report(result, json)


def _report(result: gecp.Score, json: bool) -> None:
    if json:
        print_json(result.to_json())
        return
    fields: dict[str, object] = {result.metric: percent(result.value)}
    if counts := result.counts:
        fields |= {"precision": percent(counts.precision), "recall": percent(counts.recall)}
        fields |= counts._asdict()
    print_fields(fields | {"signature": result.signature})
