"""Writes a corpus in any layout."""

import csv
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.datasets import find_dataset, is_dataset
from gecp.corpora.formats.jsonl import format_jsonl
from gecp.corpora.formats.m2 import format_m2
from gecp.corpora.gold import add_gold_edits
from gecp.corpora.reading import WRITABLE, data_paths
from gecp.system.atomic import atomic_write, require_replaceable
from gecp.system.console import log
from gecp.system.errors import GecpError, unknown_name_error
from gecp.text.toolkit import Toolkit


def write_corpus(
    corpus: Corpus, out: str | Path, toolkit: Toolkit, layout: str | None = None
) -> int:
    """Write a corpus atomically in UTF-8, and return the number of examples.

    Without a `layout`, the suffix of `out` chooses it.
    """
    paths = data_paths(out)
    layout = check_destination(out, layout)
    width = max((len(example.references) for example in corpus), default=1) or 1
    files = width + 1 if layout == "parallel" else 1
    if len(paths) != files:
        raise GecpError(f"This corpus takes {files} file(s) as {layout}. List them with commas.")
    count = 0
    with ExitStack() as stack:
        drafts = [stack.enter_context(atomic_write(path)) for path in paths]
        streams = [stack.enter_context(d.open("w", encoding="utf-8", newline="")) for d in drafts]
        if layout == "csv":
            csv.writer(streams[0]).writerow(["source", *(f"target{i + 1}" for i in range(width))])
        for example in corpus:
            _write(example, streams, layout, width, toolkit)
            count += 1
    if layout != "m2" and next(iter(corpus)).gold is not None:
        log.info(f"{out} holds the references, but only M2 can hold the gold edits.")
    return count


def check_destination(
    out: str | Path, layout: str | None = None, inputs: Iterable[str | Path | None] = ()
) -> str:
    """Refuse a name that cannot be written or that is one of the `inputs`. Return its layout."""
    paths = data_paths(out)
    given = list(inputs)
    for number, path in enumerate(paths):
        check_file(path, given)
        if any(_is_same(path, other) for other in paths[:number]):
            raise GecpError(f"--out names {path} twice. Give each column a file of its own.")
    layout = layout or ("parallel" if len(paths) > 1 else paths[0].suffix[1:].lower())
    if layout not in WRITABLE:
        error = unknown_name_error("layout", layout, WRITABLE)
        raise GecpError(f"{error} End the file's name with one.")
    return layout


def check_file(path: Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse a file that cannot be written, or that is one of the `inputs`."""
    if path.is_dir() or not path.parent.is_dir():
        raise GecpError(f"Cannot write {path}. Name a file in a folder that exists.")
    require_replaceable(path)
    if any(_is_same(path, other) for data in filter(None, inputs) for other in _files_of(data)):
        raise GecpError(f"{path} is an input, which --out would destroy. Name another file.")


def _files_of(data: str | Path) -> list[Path]:
    return find_dataset(str(data)).paths(str(data)) if is_dataset(data) else data_paths(data)


def _is_same(one: Path, other: Path) -> bool:
    """Whether two paths name the same file, including through links."""
    if os.path.exists(one) and os.path.exists(other):  # noqa: PTH110, which raises on a long name
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _write(
    example: Example, streams: Sequence[TextIO], layout: str, width: int, kit: Toolkit
) -> None:
    padded = [example.source, *example.references, *[""] * (width - len(example.references))]
    if layout == "m2":
        streams[0].write(format_m2(add_gold_edits([example], kit)[0]))
    elif layout == "jsonl":
        streams[0].write(format_jsonl(example))
    elif layout == "csv":
        csv.writer(streams[0]).writerow(padded)
    elif layout == "parallel":
        for stream, text in zip(streams, _checked(example, padded, "\n"), strict=True):
            stream.write(text + "\n")
    else:
        cells = [example.source, *(example.references or [""])]
        cells = [example.id, *cells] if layout == "mucgec" else cells
        streams[0].write("\t".join(_checked(example, cells, "\t\n")) + "\n")


def _checked(example: Example, cells: list[str], separators: str) -> list[str]:
    if any(separator in cell for cell in cells for separator in separators):
        raise GecpError(
            f"Example {example.id} holds a tab or a line break, which this layout cannot. "
            "Write .jsonl or .csv instead."
        )
    return cells
