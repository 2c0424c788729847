"""`gecp correct`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

import gecp
from gecp.cli import options
from gecp.cli.output import print_json, print_json_list
from gecp.cli.streaming import chunks
from gecp.console import log
from gecp.formats.m2 import format_m2
from gecp.formats.textfile import TextFile, opened
from gecp.gold import with_gold


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    m2 = "m2"
    diff = "diff"


def correct(
    file: options.TextFile = "-",
    lang: options.Lang = None,
    checkpoint: options.Checkpoint = "best",
    tokenized: Annotated[
        bool, Option("--tokenized", help="The input is split by spaces, and the output will be.")
    ] = False,
    threshold: options.Threshold = None,
    engine: options.Engine = "auto",
    critic: options.Critic = None,
    beam: options.Beam = None,
    nbest: Annotated[
        int | None, Option(help="List so many corrections of each line, as JSON Lines.")
    ] = None,
    assignments: options.Decoding = None,
    protect: Annotated[
        Path | None, Option(metavar="FILE", help="Words or phrases to leave alone, one a line.")
    ] = None,
    format: Annotated[Format, Option(help="How to print the result.")] = Format.text,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    encoding: options.Encoding = None,
    json: options.Json = False,
) -> None:
    phrases = [line for _, line in TextFile.open(protect).lines()] if protect else []
    if nbest is not None and (
        threshold is not None or critic or format in (Format.m2, Format.diff)
    ):
        raise gecp.GecpError(
            "--nbest lists whole outputs as JSON. Leave out --threshold, --critic and --format."
        )
    if file == "-" and sys.stdin.isatty():
        log.info("Type the text, then Ctrl-D on a line of its own.")
    with opened(file, encoding) as source:
        corrector = gecp.load(
            checkpoint,
            lang,
            engine=engine,
            tokenizer=tokenizer,
            aligner=aligner,
            decoding=options.decoding(beam, assignments),
            critic=critic,
        )
        if nbest is not None:
            lists = (
                {"source": found[0].source, "alternatives": [*map(asdict, found)]}
                for texts, _ in chunks(source)
                for found in corrector.alternatives(
                    texts, nbest, tokenized=tokenized, protect=phrases
                )
            )
            if json:
                print_json_list(lists)
            else:
                for value in lists:
                    print_json(value)
            return

        def results() -> Iterator[tuple[gecp.Correction, str]]:
            """Each line's correction, and its line end."""
            for texts, ends in chunks(source):
                done = corrector.correct(
                    texts,
                    tokenized=tokenized,
                    threshold=threshold,
                    protect=phrases,
                    typed=json or format is Format.jsonl,
                )
                yield from zip(done, ends, strict=True)

        if json:
            print_json_list(asdict(correction) for correction, _ in results())
        elif format is Format.text:
            _write_text(source, results())
        else:
            for number, (correction, _) in enumerate(results(), 1):
                if format is Format.jsonl:
                    print_json(asdict(correction))
                elif format is Format.m2:
                    pair = gecp.Example("", correction.source, (correction.corrected,), tokenized)
                    print(format_m2(with_gold([pair], corrector.toolkit, typed=True)[0]), end="")
                elif correction.edits:
                    print(f"@@ -{number} +{number} @@")
                    print(f"-{correction.source}\n+{correction.corrected}")


def _write_text(source: TextFile, results: Iterator[tuple[gecp.Correction, str]]) -> None:
    """Write in the input's own encoding, with its own line ends."""
    out = sys.stdout.buffer
    out.write(source.bom)
    for number, (correction, end) in enumerate(results, 1):
        try:
            out.write((correction.corrected + end).encode(source.encoding))
        except UnicodeEncodeError:
            problem = f"{source.encoding} cannot hold its correction. Save the file as UTF-8."
            raise source.error(number, problem) from None
    out.flush()
