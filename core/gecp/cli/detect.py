"""`gecp detect`."""

from dataclasses import asdict
from functools import partial
from itertools import chain
from typing import Annotated

from typer import Argument, Option

import gecp
from gecp.cli import options
from gecp.cli.output import escape_on_terminal, print_json_list
from gecp.cli.score_views import Listing, Views
from gecp.cli.streaming import bare_chunks
from gecp.evaluation.api import analyze_detector
from gecp.system.textfile import opened


def detect(
    file: Annotated[str, Argument(help="Read this text file, or - for standard input.")] = "-",
    lang: options.LangOption = None,
    checkpoint: options.Checkpoint = "best",
    gold: Annotated[str | None, Option(metavar="DATA", help="Score on this gold instead.")] = None,
    tokenized: Annotated[bool, Option("--tokenized", help="Read tokenized sentences.")] = False,
    threshold: options.Threshold = None,
    engine: options.EngineOption = "auto",
    encoding: options.Encoding = None,
    json: options.JsonFlag = False,
) -> None:
    if gold:
        if file != "-":
            raise gecp.GecpError("--gold holds the sentences to score on. Leave out the file.")
        corpus = gecp.read_corpus(gold, tokenized=tokenized or None, encoding=encoding)
        analysis = analyze_detector(gecp.load(checkpoint, lang, engine=engine), corpus, threshold)
        Views(by_type=False, listing=Listing(False), resamples=None).show(
            [(checkpoint, analysis)], json
        )
        return
    with opened(file, encoding) as source:
        corrector = gecp.load(checkpoint, lang, engine=engine)
        flagged = partial(corrector.detect, tokenized=tokenized, threshold=threshold)
        chunks = (zip(texts, flagged(texts), strict=True) for texts in bare_chunks(source))
        lines = chain.from_iterable(chunks)
        if json:
            print_json_list({"source": text, "words": [*map(asdict, ws)]} for text, ws in lines)
            return
        for text, words in lines:
            marks = (gecp.Edit(word.start, word.end, f"[{word.text}]") for word in words)
            print(escape_on_terminal(gecp.apply(text, marks).replace("][", "")))
