"""`gecp correct`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option

import gecp
from gecp.checkpoints.store import open_store
from gecp.cli import correct_views as views
from gecp.cli import options
from gecp.cli.correct_column import Column
from gecp.cli.output import print_json, print_json_list
from gecp.cli.streaming import Lines, bare_chunks, corrected_lines
from gecp.corpora.writing import check_file
from gecp.correction.documents.api import DocumentKind
from gecp.correction.documents.kinds import kind_of
from gecp.system.atomic import atomic_write
from gecp.system.console import log
from gecp.system.textfile import TextFile, opened
from gecp.text.toolkit import guess_language

Format = Literal["text", "jsonl", "m2", "diff"]
_DocumentOption = partial(Option, rich_help_panel="Documents")


@options.forwards(
    engine=options.EngineOption,
    tokenizer=options.Tokenizer,
    aligner=options.Aligner,
    **options.CONTROLS,
)
def correct(
    files: Annotated[
        list[str] | None, Argument(help="Correct these text files, or - for standard input.")
    ] = None,
    lang: options.LangOption = None,
    checkpoint: options.Checkpoint = "best",
    tokenized: Annotated[
        bool, Option("--tokenized", help="Read and write sentences whose tokens spaces separate.")
    ] = False,
    threshold: options.Threshold = None,
    critic: options.Critic = None,
    beam: options.Beam = None,
    nbest: Annotated[
        int | None, Option(help="List this many corrections of each line, as JSON Lines.")
    ] = None,
    assignments: options.Assignments = None,
    protect: Annotated[
        Path | None, Option(metavar="FILE", help="Never edit the phrases in this file, one a line.")
    ] = None,
    format: Annotated[Format, Option(help="Print the result in this format.")] = "text",
    kind: Annotated[
        DocumentKind, _DocumentOption("--as", help="Read line ends and markup in this way.")
    ] = "auto",
    column: Annotated[
        str | None,
        _DocumentOption(help="Correct only this column of a CSV, TSV or JSON Lines file."),
    ] = None,
    out: Annotated[
        Path | None, _DocumentOption(metavar="FILE", help="Write the corrected text to this file.")
    ] = None,
    in_place: Annotated[bool, _DocumentOption("--in-place", help="Rewrite the files.")] = False,
    check: Annotated[
        bool, _DocumentOption("--check", help="List the edits, and exit with 1 if there are any.")
    ] = False,
    color: Annotated[
        bool | None, _DocumentOption(help="Colour a diff. The default is to do so on a terminal.")
    ] = None,
    encoding: options.Encoding = None,
    json: options.JsonFlag = False,
    **loading: Any,
) -> None:
    names = list(dict.fromkeys(files or ["-"]))
    is_plain, is_json = format == "text" and not json, format == "jsonl" or json
    shows_edits = check or format in ("m2", "diff")
    if nbest is not None and (threshold is not None or critic or in_place or shows_edits):
        raise gecp.GecpError(
            "--nbest lists whole outputs as JSON. Leave out --threshold, --critic, --format, "
            "--in-place and --check."
        )
    if nbest is not None and loading.keys() & options.CONTROLS:
        raise gecp.GecpError(
            "--nbest lists whole outputs. Leave out --caution and the type limits."
        )
    if in_place and (check or not is_plain):
        raise gecp.GecpError("--in-place prints nothing. Leave out --check, --format and --json.")
    if len(names) > 1 and (nbest is not None or (is_plain and not (in_place or check))):
        raise gecp.GecpError(
            "For several files, add --in-place, --check, or --format diff or jsonl."
        )
    if kind not in ("auto", "lines") and (tokenized or nbest is not None):
        raise gecp.GecpError("--tokenized and --nbest read a sentence a line. Leave out --as.")
    if (column or out) and (check or not is_plain or nbest is not None):
        raise gecp.GecpError(
            "--column and --out give plain text. Leave out --check, --format, --json and --nbest."
        )
    if out and in_place:
        raise gecp.GecpError("Give either --out or --in-place.")
    if out:
        check_file(out, [*names, protect])
    phrases = [line for _, line in TextFile.open(protect).lines()] if protect else []
    if "-" in names and sys.stdin.isatty():
        log.info("Type the text, then Ctrl-D on a line of its own.")

    with ExitStack() as stack:
        sources = [stack.enter_context(opened(name, encoding)) for name in names]
        for name, source in zip(names, sources, strict=True) if in_place else ():
            views.require_rewritable(name, source)
        columns = {source.name: Column(source, column) for source in sources if column}
        kinds = {source.name: kind_of(source, kind) for source in sources if not column}
        decoding = options.decoding(beam, assignments)
        if not lang and checkpoint == "best":
            first = columns.get(sources[0].name)
            cells = (cell.text for cell in first.cells) if first else None
            lang = _language_of(cells or (line for _, line in sources[0].lines()))
        loading = options.with_controls(loading)
        corrector = gecp.load(checkpoint, lang, decoding=decoding, critic=critic, **loading)
        if nbest is not None:
            _print_records(_alternatives(corrector, sources[0], nbest, tokenized, phrases), json)
            return
        how = {"threshold": threshold, "protect": phrases, "typed": is_json or (check and is_plain)}
        edited: list[str] = []

        def results(source: TextFile) -> Lines:
            if column:
                yield from columns[source.name].corrected(corrector, tokenized=tokenized, **how)
                return
            read_as = None if tokenized else kinds[source.name]
            for line in corrected_lines(corrector, source, read_as, **how):
                if line.correction.edits and source.name not in edited[-1:]:
                    edited.append(source.name)
                yield line

        if is_json:
            records = (
                asdict(line.correction)
                | ({"file": each.name, "line": line.number} if sources[1:] else {})
                for each in sources
                for line in results(each)
            )
            _print_records(records, json)
        for source in () if is_json else sources:
            if format == "diff":
                views.print_diff(source, results(source), color)
            elif format == "m2":
                views.print_m2(results(source), corrector.toolkit, tokenized)
            elif check:
                views.print_findings(source, results(source))
            elif in_place:
                views.rewrite(source, results(source))
            elif out:
                with atomic_write(out) as draft, draft.open("wb") as file:
                    views.write_text(source, results(source), file)
            else:
                views.print_corrected(source, results(source))
    if check and edited:
        log.info(f"{len(edited):,} of {len(sources):,} file(s) would change.")
        raise Exit(1)


def _language_of(texts: Iterable[str]) -> str | None:
    """Guess the language from the text's script, if the registry has several languages."""
    known = open_store().queries().languages()
    guess = guess_language(texts) if known[1:] else None
    return guess if guess in known else None


def _alternatives(
    corrector: gecp.Corrector, source: TextFile, count: int, tokenized: bool, protect: list[str]
) -> Iterator[dict[str, Any]]:
    for texts in bare_chunks(source):
        for nbest in corrector.alternatives(texts, count, tokenized=tokenized, protect=protect):
            yield {"source": nbest[0].source, "alternatives": [*map(asdict, nbest)]}


def _print_records(records: Iterator[dict[str, Any]], as_list: bool) -> None:
    if as_list:
        print_json_list(records)
    else:
        for record in records:
            print_json(record)
