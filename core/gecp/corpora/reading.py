"""Opens a corpus in any layout, detected from its content."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypedDict

from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.datasets import find_dataset, is_dataset
from gecp.corpora.formats.jsonl import read_jsonl
from gecp.corpora.formats.m2 import is_source_line, read_m2
from gecp.corpora.formats.plain import (
    check_parallel,
    counted_layout,
    read_counted,
    read_parallel,
    read_sentences,
)
from gecp.corpora.formats.records import MAX_SENTENCE, TITLE_ROWS, ColumnChoice, looks_tokenized
from gecp.corpora.formats.sgml import read_cged, read_nucle, sgml_layout
from gecp.corpora.formats.sheets import is_sheet, open_as_csv
from gecp.corpora.formats.tables import Table
from gecp.system.console import log
from gecp.system.errors import GecpError, unknown_name_error
from gecp.system.textfile import TextFile

WRITABLE = ("m2", "tsv", "mucgec", "csv", "jsonl", "parallel")
LAYOUTS = (*WRITABLE, "nucle", "lang8", "nlpcc", "cged")

Reader = Callable[[], Iterable[Example]]


class Reading(TypedDict, total=False):
    """The keywords of `read_corpus`."""

    layout: str | None
    tokenized: bool | None
    encoding: str | None
    source_column: str | int | None
    reference_columns: Sequence[str | int] | None
    header: bool | None


def read_corpus(
    data: str | Path,
    *,
    layout: str | None = None,
    tokenized: bool | None = None,
    encoding: str | None = None,
    source_column: str | int | None = None,
    reference_columns: Sequence[str | int] | str | int | None = None,
    header: bool | None = None,
) -> Corpus:
    """Open a corpus. Everything that is not given is detected from the content.

    Args:
        data: A data set's name, a file, or parallel files as `SOURCE,REFERENCE`.
        layout: `m2`, `tsv`, `mucgec`, `csv`, `jsonl`, `parallel`, `nucle`, `lang8`, `nlpcc` or
            `cged`.
        tokenized: Whether spaces already separate the tokens.
        encoding: The encoding of the files.
        source_column: A table's source column, by name or by number from 1, or the key in JSON
            Lines.
        reference_columns: The reference columns or keys, given in the same way.
        header: Whether a table's first row names its columns.

    Returns:
        The corpus, which streams its examples from the files.

    Raises:
        GecpError: A file is missing or malformed. The message gives the line.

    Example:
        ```python
        corpus = gecp.read_corpus("dev.m2")
        print(corpus.stats.sentences, next(iter(corpus)).references)
        ```
    """
    if layout is not None and layout not in LAYOUTS:
        raise unknown_name_error("layout", layout, LAYOUTS)
    if is_dataset(data):
        return _read_dataset(str(data))
    if isinstance(reference_columns, str | int):
        reference_columns = [reference_columns]
    source = None if source_column is None else str(source_column)
    choice = ColumnChoice(source, tuple(map(str, reference_columns or ())), header)
    paths = data_paths(data)
    if len(paths) == 1 and is_sheet(paths[0]):
        files, layout = [open_as_csv(paths[0])], "csv"
    else:
        files = [TextFile.open(path, encoding) for path in paths]
    name = ",".join(file.path.name for file in files)
    return _checked_corpus(name, _reader(files, layout, choice), tokenized)


def _read_dataset(name: str) -> Corpus:
    dataset = find_dataset(name)
    if not dataset.is_fetched(name):
        raise GecpError(f"The data set {name} has not been fetched. Run: gecp data get {name}")
    files = [TextFile.open(path) for path in dataset.paths(name)]
    corpus = _checked_corpus(name, _reader(files, None, ColumnChoice()), None)
    return Corpus(name, corpus.__iter__, dataset.licence, dataset.metric)


def read_text(
    path: str | Path, *, tokenized: bool | None = None, encoding: str | None = None
) -> Corpus:
    """Open clean text with one sentence per line.

    Args:
        path: The file.
        tokenized: Whether spaces already separate the tokens. By default, this is detected.
        encoding: The file's encoding. By default, this is detected.

    Returns:
        A corpus in which each sentence is both the source and the only reference.

    Example:
        ```python
        sentences = [example.source for example in read_text("clean.txt")]
        ```
    """
    file = TextFile.open(Path(path).expanduser(), encoding)
    return _checked_corpus(file.path.name, partial(read_sentences, file), tokenized)


def data_paths(data: str | Path) -> list[Path]:
    """Split a DATA argument into its files. An existing path with a comma is not split.

    Args:
        data: A path, or several paths separated by commas.

    Returns:
        The paths, with `~` expanded.

    Example:
        >>> [path.name for path in data_paths("dev.src,dev.ref")]
        ['dev.src', 'dev.ref']
    """
    whole = Path(data).expanduser()
    if "," not in str(data) or whole.exists():
        return [whole]
    return [Path(part).expanduser() for part in str(data).split(",")]


def _reader(files: list[TextFile], layout: str | None, choice: ColumnChoice) -> Reader:
    if len(files) > 1:
        check_parallel(files)
        return partial(read_parallel, files)
    (file,) = files
    if layout == "parallel":
        raise GecpError(f"Parallel text needs two files or more, as in {file.path.name},REFERENCE.")
    top = list(islice((line.strip() for _, line in file.lines() if line.strip()), TITLE_ROWS))
    if not top:
        raise GecpError(f"{file.name} is empty. Check the path.")
    layout = layout or _evident_layout(file, top)
    layout = layout or (None if choice.names else counted_layout(file))
    if layout == "m2":
        if title := next((i for i, line in enumerate(top) if is_source_line(line)), 0):
            log.info(f"{file.name}: taking the first {title} row(s) for a title.")
        return partial(read_m2, file)
    if layout == "jsonl":
        return partial(read_jsonl, file, choice)
    if layout in ("nucle", "cged"):
        return partial(read_nucle if layout == "nucle" else read_cged, file)
    if layout in ("lang8", "nlpcc"):
        return partial(read_counted, file, layout)
    return Table(file, layout, choice).__iter__


def _evident_layout(file: TextFile, top: list[str]) -> str | None:
    suffixes = [suffix.lower() for suffix in file.path.suffixes]
    has_edits = any(line.startswith("A ") and "|||" in line for line in top)
    only_sources = all(is_source_line(line) and "\t" not in line for line in top)
    if has_edits or only_sources or (".m2" in suffixes and any(map(is_source_line, top))):
        return "m2"
    if top[0].startswith(('{"', "[{")) or top[0] in "[{" or {".jsonl", ".json"} & {*suffixes}:
        return "jsonl"
    return sgml_layout(top)


def _checked_corpus(name: str, read: Reader, tokenized: bool | None) -> Corpus:
    """Read the whole file once, so that an error in it shows now and not hours into a run."""
    count = 0
    has_gold = False

    def checked_sources() -> Iterator[str]:
        nonlocal count, has_gold
        for example in read():
            if max(map(len, (example.source, *example.references))) > MAX_SENTENCE:
                raise GecpError(
                    f"{name}: example {example.id} is over {MAX_SENTENCE:,} characters. "
                    "Give one sentence or short paragraph for each record."
                )
            count += 1
            has_gold = example.gold is not None
            yield "" if has_gold else example.source

    detected = looks_tokenized(checked_sources())
    if not count:
        raise GecpError(f"{name} holds no sentences. Check the file.")
    if has_gold or not (detected if tokenized is None else tokenized):
        return Corpus(name, read)
    return Corpus(name, lambda: (replace(example, tokenized=True) for example in read()))
