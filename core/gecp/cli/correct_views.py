"""The formats in which `gecp correct` gives a file's result."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

from gecp.cli.output import escape_on_terminal, print_text
from gecp.cli.streaming import Lines
from gecp.corpora.corpus import Example
from gecp.corpora.formats.m2 import format_m2
from gecp.corpora.gold import add_gold_edits
from gecp.system.atomic import atomic_write
from gecp.system.console import escape_controls, log
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile
from gecp.text.edits import Correction
from gecp.text.toolkit import Toolkit

_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m"}
_NO_LINE_END = "\n\\ No newline at end of file\n"
_MARK, _UNMARK, _RESET = "\x1b[7m", "\x1b[27m", "\x1b[0m"


class _UnchangedError(Exception):
    """Raised inside `atomic_write` to discard the draft of a file that has no edits."""


def write_text(source: TextFile, lines: Lines, out: BinaryIO) -> int:
    """Write in the input's own encoding, with its own line ends. Return the number of edits."""
    out.write(source.bom)
    edits = 0
    for number, correction, end in lines:
        try:
            out.write((correction.corrected + end).encode(source.encoding))
        except UnicodeEncodeError:
            problem = f"{source.encoding} cannot hold its correction. Save the file as UTF-8."
            raise source.error(number, problem) from None
        edits += len(correction.edits)
    out.flush()
    return edits


def print_corrected(source: TextFile, lines: Lines) -> None:
    """Print text that a terminal can show, or the exact bytes to a file or a pipe."""
    if not sys.stdout.isatty():
        write_text(source, lines, sys.stdout.buffer)
        return
    for _, correction, _ in lines:
        print_text(correction.corrected)


def require_rewritable(name: str, source: TextFile) -> None:
    if name == "-" or not Path(name).is_file() or source.is_compressed:
        raise GecpError(f"{source.name} is no plain file. Leave out --in-place, and redirect.")
    if not os.access(source.path, os.W_OK):
        raise GecpError(f"{source.name} is read-only. Allow writing, or leave out --in-place.")


def rewrite(source: TextFile, lines: Lines) -> None:
    """Replace a file atomically by its correction. A file without edits is not touched."""
    target = source.path.resolve()
    before = _version(target)
    try:
        with atomic_write(target) as draft:
            with draft.open("wb") as out:
                edits = write_text(source, lines, out)
            if not edits:
                raise _UnchangedError
            if _version(target) != before:
                raise GecpError(f"{source.name} changed meanwhile, and is left alone. Try again.")
    except _UnchangedError:
        return
    log.info(f"{source.name}: {edits:,} edit(s).")


def _version(file: Path) -> tuple[int, int, int]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def print_findings(source: TextFile, lines: Lines) -> None:
    """Print each edit as compilers print errors, so that editors can jump to it."""
    for number, correction, _ in lines:
        for edit in correction.edits:
            old = correction.source[edit.start : edit.end]
            place = f"{source.name}:{number}:{edit.start + 1}"
            print_text(f"{place}: {old!r} -> {edit.replacement!r} ({edit.type})")


def print_m2(lines: Lines, toolkit: Toolkit, tokenized: bool) -> None:
    for _, correction, _ in lines:
        pair = Example("", correction.source, (correction.corrected,), tokenized)
        print(escape_on_terminal(format_m2(add_gold_edits([pair], toolkit, typed=True)[0])), end="")


def print_diff(source: TextFile, lines: Lines, color: bool | None) -> None:
    if color is None:
        color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    header = f"--- {source.name}\n+++ {source.name}\n"
    for number, correction, end in lines:
        if correction.edits:
            print_text(f"{header}@@ -{number} +{number} @@")
            header = ""
            for sign, text in zip("-+", (correction.source, correction.corrected), strict=True):
                shown = _coloured(correction, sign) if color else sign + escape_on_terminal(text)
                print(shown, end=end if end.endswith("\n") else "\n" if end else _NO_LINE_END)


def _coloured(correction: Correction, sign: str) -> str:
    pieces, at = [_COLOURS[sign], sign], 0
    for edit in correction.edits:
        changed = edit.replacement if sign == "+" else correction.source[edit.start : edit.end]
        pieces += [escape_controls(correction.source[at : edit.start]), _MARK]
        pieces += [escape_controls(changed), _UNMARK]
        at = edit.end
    return "".join([*pieces, escape_controls(correction.source[at:]), _RESET])
