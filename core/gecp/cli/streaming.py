"""Reads a file of any length in chunks of lines."""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

from gecp.correction.corrector import Corrector
from gecp.correction.documents.api import (
    MAX_MARKUP,
    DocumentKind,
    correct_document,
    require_within_limit,
)
from gecp.correction.documents.wrapping import runs_on
from gecp.system.console import progress
from gecp.system.errors import GecpError
from gecp.system.textfile import TextFile
from gecp.text.edits import Correction, Edit, apply

# A chunk is full at either limit. Larger chunks give fuller batches of sentences of one length.
LINES, CHARACTERS = 2048, 400_000


class Line(NamedTuple):
    number: int
    correction: Correction
    end: str


Lines = Iterator[Line]


def corrected_lines(
    corrector: Corrector, source: TextFile, kind: DocumentKind | None, **how: Any
) -> Lines:
    """Correct a file line by line, passing `how` to `Corrector.correct`.

    Without a kind, each line is a tokenized sentence.
    """
    number = 0
    for chunk in _chunks(source, kind or "lines"):
        texts = [line.rstrip("\r\n") for line in chunk]
        if kind is None:
            corrections = corrector.correct(texts, tokenized=True, **how)
        else:
            with _naming(source):
                edits = correct_document(corrector, "".join(chunk), kind, **how).edits
            corrections = list(_by_line(chunk, texts, edits))
        for line, correction in zip(chunk, corrections, strict=True):
            number += 1
            yield Line(number, correction, line[len(correction.source) :])


def bare_chunks(source: TextFile) -> Iterator[list[str]]:
    """Yield chunks of lines without their line ends."""
    return ([line.rstrip("\r\n") for line in chunk] for chunk in _chunks(source, "lines"))


@contextmanager
def _naming(source: TextFile) -> Iterator[None]:
    try:
        yield
    except GecpError as error:
        raise GecpError(f"{source.name}: {error}") from error


def _chunks(source: TextFile, kind: DocumentKind) -> Iterator[list[str]]:
    """Yield chunks of lines with their ends. A bad line is refused before the first chunk."""
    total, done, lines = sum(map(len, source.raw_lines())), 0, 0
    with _naming(source):
        require_within_limit(total, kind)
    # On a terminal the output itself shows the progress, and a bar would tear it.
    with nullcontext(None) if sys.stdout.isatty() else progress(source.name) as report:
        for chunk in _filled(source.raw_lines(), kind):
            yield chunk
            sys.stdout.flush()
            done, lines = done + sum(map(len, chunk)), lines + len(chunk)
            if report:
                report(done / total, f"{lines:,} lines")


def _filled(lines: Iterator[str], kind: DocumentKind) -> Iterator[list[str]]:
    """Group lines into chunks. The first chunks are small, so that output starts soon.

    A chunk ends between sentences, unless it has grown to twice its size.
    """
    chunk: list[str] = []
    size, max_lines = 0, LINES // 8
    for line in lines:
        is_full = kind not in MAX_MARKUP and (len(chunk) >= max_lines or size >= CHARACTERS)
        is_overfull = len(chunk) >= 2 * max_lines or size >= 2 * CHARACTERS
        if is_full and (is_overfull or not runs_on(chunk[-1], line, "", kind)):
            yield chunk
            chunk, size, max_lines = [], 0, min(2 * max_lines, LINES)
        chunk.append(line)
        size += len(line)
    if chunk:
        yield chunk


def _by_line(
    lines: Sequence[str], texts: Sequence[str], edits: Sequence[Edit]
) -> Iterator[Correction]:
    waiting, start = deque(edits), 0
    for line, text in zip(lines, texts, strict=True):
        in_line = []
        while waiting and waiting[0].end <= start + len(text):
            edit = waiting.popleft()
            in_line.append(replace(edit, start=edit.start - start, end=edit.end - start))
        yield Correction(text, apply(text, in_line), tuple(in_line))
        start += len(line)
