"""Takes pairs, dictionaries, data frames and data sets in memory wherever a file is taken."""

import json
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.formats.jsonl import format_jsonl
from gecp.corpora.formats.m2 import format_m2
from gecp.corpora.reading import read_corpus
from gecp.system.atomic import atomic_write
from gecp.system.errors import GecpError
from gecp.system.home import home_folder

Data = str | Path | Corpus | Iterable[Any]
"""A data set's name, a file, a corpus, or rows in memory."""


def as_corpus(data: Data) -> Corpus:
    return data if isinstance(data, Corpus) else read_corpus(as_file(data))


def as_file(data: Data) -> str:
    """Return a name that `read_corpus` opens. Rows in memory are stored in the home folder, under
    a name that their content decides, so that a run on them can be resumed and repeated."""
    if isinstance(data, str | PathLike):
        return str(data)
    rows = list(_rows(data))
    if not rows:
        raise GecpError("The data has no rows. Give at least one pair.")
    has_gold = all(isinstance(row, Example) and row.gold is not None for row in rows)
    lines = map(format_m2, rows) if has_gold else map(_as_line, rows, range(1, len(rows) + 1))
    return _stored(lines, "m2" if has_gold else "jsonl")


def as_text_file(text: str | Path | Iterable[str]) -> str:
    """Do as `as_file` for sentences without corrections, which `read_text` opens."""
    if isinstance(text, str | PathLike):
        return str(text)
    if is_frame(text):
        raise GecpError('Give one column, not a whole table, as in table["text"].')
    sentences = [row.source if isinstance(row, Example) else row for row in text]
    for number, sentence in enumerate(sentences, 1):
        if not isinstance(sentence, str):
            kind = type(sentence).__name__
            raise GecpError(f"Row {number} of the text is a {kind}. Give a list of sentences.")
    return _stored((f"{sentence}\n" for sentence in sentences), "txt")


def as_text_files(texts: str | Path | Iterable[Any]) -> list[str]:
    """A list or tuple of strings names files. Any other collection holds the sentences."""
    return [*map(as_text_file, texts if isinstance(texts, list | tuple) else [texts])]


def _stored(lines: Iterable[str], suffix: str) -> str:
    content = "".join(lines).encode(errors="backslashreplace")
    path = home_folder() / "corpora" / f"rows-{sha256(content).hexdigest()[:12]}.{suffix}"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as draft:
            draft.write_bytes(content)
    return str(path)


def as_files(data: Data) -> list[str]:
    """Do as `as_file` for an argument that may also be a list of several corpora."""
    if isinstance(data, str | PathLike | Mapping) or is_frame(data):
        return [as_file(data)]
    items: list[Any] = list(data)
    return [as_file(items)] if any(map(_is_row, items)) else [*map(as_file, items)]


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and hasattr(data, "to_dict")


def _is_row(item: Any) -> bool:
    """Tell a row from a whole corpus, by whether it holds a text."""
    fields = item.values() if isinstance(item, Mapping) else item
    is_record = isinstance(item, Mapping | list | tuple)
    return isinstance(item, Example) or (is_record and any(isinstance(f, str) for f in fields))


def _rows(data: Any) -> Iterator[Any]:
    if is_frame(data):
        yield from data.astype(object).where(data.notna(), None).to_dict("records")
    elif isinstance(data, Mapping):
        columns = [list(column) for column in data.values() if not isinstance(column, str)]
        if len(columns) < len(data) or len({*map(len, columns)}) > 1:
            raise GecpError("A dictionary must hold columns of equal length. Give lists of texts.")
        yield from (dict(zip(data, row, strict=True)) for row in zip(*columns, strict=True))
    else:
        yield from data


def _as_line(row: object, number: int) -> str:
    if isinstance(row, Example):
        return format_jsonl(row)
    if isinstance(row, list | tuple) and len(row) > 1:
        references = row[1] if len(row) == 2 else row[1:]
        row = {"source": row[0], "references": references}
    if not isinstance(row, Mapping):
        raise GecpError(
            f"Row {number} of the data is a {type(row).__name__}. Give pairs such as "
            "(source, correction), or dictionaries with the keys source and target."
        )
    record = {str(key): value for key, value in row.items()}
    return json.dumps(record, ensure_ascii=False, default=_plain) + "\n"


def _plain(value: Any) -> object:
    """Convert a cell that JSON cannot hold, such as an array or a date."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
