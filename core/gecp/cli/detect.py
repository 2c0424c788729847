"""`gecp detect`."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

import gecp
from gecp.cli import options
from gecp.cli.output import escape_on_terminal, print_json_list
from gecp.cli.score_views import Views
from gecp.cli.streaming import bare_chunks
from gecp.evaluation.api import analyze_detector
from gecp.system.textfile import opened


def detect(
    file: options.TextFile = "-",
    lang: options.LangOption = None,
    checkpoint: options.Checkpoint = "best",
    gold: Annotated[
        str | None, Option(metavar="DATA", help="Score the detector on this corpus instead.")
    ] = None,
    tokenized: Annotated[bool, Option("--tokenized", help="The input is split by spaces.")] = False,
    threshold: options.Threshold = None,
    engine: options.EngineOption = "auto",
    encoding: options.Encoding = None,
    json: options.JsonFlag = False,
) -> None:
    if gold:
        if file != "-":
            raise gecp.GecpError("--gold holds the sentences to score on. Leave out the file.")
        corpus = gecp.read_corpus(gold, tokenized=tokenized or None, encoding=encoding)
        found = analyze_detector(gecp.load(checkpoint, lang, engine=engine), corpus, threshold)
        Views(by_type=False, sentences=False, resamples=None).show([(checkpoint, found)], json)
        return
    with opened(file, encoding) as source:
        corrector = gecp.load(checkpoint, lang, engine=engine)
        lines = (
            line
            for texts in bare_chunks(source)
            for line in zip(
                texts,
                corrector.detect(texts, tokenized=tokenized, threshold=threshold),
                strict=True,
            )
        )
        if json:
            print_json_list({"source": text, "words": [*map(asdict, own)]} for text, own in lines)
            return
        for text, words in lines:
            marks = (gecp.Edit(word.start, word.end, f"[{word.text}]") for word in words)
            print(escape_on_terminal(gecp.apply(text, marks).replace("][", "")))
