"""`gecp correct`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import gecp
from gecp.checkpoints.store import open_store
from gecp.cli import correct_views as views
from gecp.cli import options
from gecp.cli.output import print_json, print_json_list
from gecp.cli.streaming import Lines, bare_chunks, corrected_lines
from gecp.correction.documents.api import DocumentKind
from gecp.correction.documents.kinds import kind_of
from gecp.system.console import log
from gecp.system.textfile import TextFile, opened
from gecp.text.toolkit import guess_language

_DOCUMENTS = "Documents"


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    m2 = "m2"
    diff = "diff"


def correct(
    files: Annotated[
        list[str] | None, Argument(help="Text files, or - for standard input.")
    ] = None,
    lang: options.LangOption = None,
    checkpoint: options.Checkpoint = "best",
    tokenized: Annotated[
        bool, Option("--tokenized", help="The input is split by spaces, and the output will be.")
    ] = False,
    threshold: options.Threshold = None,
    engine: options.EngineOption = "auto",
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
    kind: Annotated[
        DocumentKind,
        Option("--as", help="How to read line ends and markup.", rich_help_panel=_DOCUMENTS),
    ] = "auto",
    in_place: Annotated[
        bool, Option("--in-place", help="Write the files anew.", rich_help_panel=_DOCUMENTS)
    ] = False,
    check: Annotated[
        bool, Option("--check", help="List the edits; exit 1 if any.", rich_help_panel=_DOCUMENTS)
    ] = False,
    color: Annotated[
        bool | None, Option(help="For a diff. Default: on a terminal.", rich_help_panel=_DOCUMENTS)
    ] = None,
    tokenizer: options.Tokenizer = None,
    aligner: options.Aligner = None,
    encoding: options.Encoding = None,
    json: options.JsonFlag = False,
) -> None:
    names = list(dict.fromkeys(files or ["-"]))
    is_plain = format is Format.text and not json
    if nbest is not None and (
        threshold is not None or critic or in_place or check or format in (Format.m2, Format.diff)
    ):
        raise gecp.GecpError(
            "--nbest lists whole outputs as JSON. Leave out --threshold, --critic, --format, "
            "--in-place and --check."
        )
    if in_place and (check or not is_plain):
        raise gecp.GecpError("--in-place prints nothing. Leave out --check, --format and --json.")
    if len(names) > 1 and (nbest is not None or (is_plain and not (in_place or check))):
        raise gecp.GecpError(
            "For several files, add --in-place, --check, or --format diff or jsonl."
        )
    if kind not in ("auto", "lines") and (tokenized or nbest is not None):
        raise gecp.GecpError("--tokenized and --nbest read a sentence a line. Leave out --as.")
    phrases = [line for _, line in TextFile.open(protect).lines()] if protect else []
    if "-" in names and sys.stdin.isatty():
        log.info("Type the text, then Ctrl-D on a line of its own.")

    with ExitStack() as stack:
        sources = [stack.enter_context(opened(name, encoding)) for name in names]
        for name, source in zip(names, sources, strict=True) if in_place else ():
            views.require_rewritable(name, source)
        kinds = {source.name: kind_of(source, kind) for source in sources}
        decoding = options.decoding(beam, assignments)
        parts = {"tokenizer": tokenizer, "aligner": aligner, "critic": critic}
        lang = lang or (_language_of(sources[0]) if checkpoint == "best" else None)
        corrector = gecp.load(checkpoint, lang, engine=engine, decoding=decoding, **parts)
        if nbest is not None:
            _print_records(_alternatives(corrector, sources[0], nbest, tokenized, phrases), json)
            return
        typed = json or format is Format.jsonl or (check and is_plain)
        lines = partial(
            corrected_lines, corrector, threshold=threshold, protect=phrases, typed=typed
        )
        edited: list[str] = []

        def results(source: TextFile) -> Lines:
            for line in lines(source, None if tokenized else kinds[source.name]):
                if line.correction.edits and source.name not in edited[-1:]:
                    edited.append(source.name)
                yield line

        if json or format is Format.jsonl:
            records = (
                asdict(line.correction)
                | ({"file": own.name, "line": line.number} if sources[1:] else {})
                for own in sources
                for line in results(own)
            )
            _print_records(records, json)
        for source in () if json or format is Format.jsonl else sources:
            if format is Format.diff:
                views.print_diff(source, results(source), color)
            elif format is Format.m2:
                views.print_m2(results(source), corrector.toolkit, tokenized)
            elif check:
                views.print_findings(source, results(source))
            elif in_place:
                views.rewrite(source, results(source))
            else:
                views.print_corrected(source, results(source))
    if check and edited:
        log.info(f"{len(edited):,} of {len(sources):,} file(s) would change.")
        raise Exit(1)


def _language_of(source: TextFile) -> str | None:
    """Where the registry has several languages, the text's script chooses."""
    known = open_store().queries().languages()
    guess = guess_language(line for _, line in source.lines()) if known[1:] else None
    return guess if guess in known else None


def _alternatives(
    corrector: gecp.Corrector, source: TextFile, count: int, tokenized: bool, protect: list[str]
) -> Iterator[dict[str, Any]]:
    for texts in bare_chunks(source):
        for found in corrector.alternatives(texts, count, tokenized=tokenized, protect=protect):
            yield {"source": found[0].source, "alternatives": [*map(asdict, found)]}


def _print_records(records: Iterator[dict[str, Any]], as_list: bool) -> None:
    if as_list:
        print_json_list(records)
    else:
        for record in records:
            print_json(record)
