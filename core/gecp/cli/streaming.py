"""Goes through a file of any length, a few lines at a time."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext

from gecp.console import progress
from gecp.formats.textfile import TextFile

# A chunk is full at either. A larger one holds more sentences of each length, for fuller batches.
LINES, CHARACTERS = 2048, 400_000


def chunks(source: TextFile) -> Iterator[tuple[list[str], list[str]]]:
    """Some lines at a time, and their line ends. A bad line is refused before the first."""
    total, done, lines = sum(map(len, source.raw_lines())), 0, 0
    # On a terminal the output itself shows the progress, and a bar would tear it.
    with nullcontext(None) if sys.stdout.isatty() else progress(source.name) as report:
        for chunk in _filled(source.raw_lines()):
            texts = [line.rstrip("\r\n") for line in chunk]
            yield texts, [line[len(text) :] for line, text in zip(chunk, texts, strict=True)]
            sys.stdout.flush()
            done, lines = done + sum(map(len, chunk)), lines + len(chunk)
            if report:
                report(done / total, f"{lines:,} lines")


def _filled(lines: Iterator[str]) -> Iterator[list[str]]:
    """The first chunks are small, so that output starts soon."""
    chunk: list[str] = []
    size, most = 0, LINES // 8
    for line in lines:
        chunk.append(line)
        if len(chunk) >= most or (size := size + len(line)) >= CHARACTERS:
            yield chunk
            chunk, size, most = [], 0, min(2 * most, LINES)
    if chunk:
        yield chunk
