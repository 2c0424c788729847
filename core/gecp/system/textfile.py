"""Reads the lines of a text file, in whatever encoding and line ends it was saved with."""

import codecs
import gzip
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import BinaryIO, cast

from gecp.system.console import log
from gecp.system.errors import GecpError

MAX_LINE = 1_000_000  # characters
_SAMPLE = 1 << 14  # bytes that chardet sees. A stray byte after them is an error, with its line.
# A byte order mark is kept apart from the text, so that the output can have the same one.
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str
    bom: bytes
    newline: str
    flag: str
    """The flag with which the user can name its encoding."""
    _warned: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def open(
        cls,
        path: Path,
        encoding: str | None = None,
        name: str | None = None,
        flag: str = "--encoding",
    ) -> "TextFile":
        name = name or str(path)
        if path.is_dir():
            inside = ", ".join(sorted(file.name for file in path.iterdir())[:8])
            raise GecpError(f"{name} is a folder. Name a file in it: {inside}.")
        if not path.is_file():
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise GecpError(f"{name} {problem}. Check the path.")
        with _binary(path) as stream:
            head = stream.read(4 * MAX_LINE)
        if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF")):
            raise GecpError(f"{name} is a workbook, document or archive. Export it as text or CSV.")
        bom = next((mark for mark in _BOMS if head.startswith(mark)), b"")
        named = _known(encoding)
        encoding = _BOMS.get(bom) or named or _detected(path)
        sample = head[len(bom) :].decode(encoding, "ignore")
        if encoding != "utf-8" and not named:
            shown = re.search(r".{0,20}[^\0-\x7f].{0,20}|$", sample)
            log.info(
                f"{name} is not UTF-8, so it is read as {encoding}"
                + (f": {shown[0].strip()!r}." if shown and shown[0] else ".")
                + f" If that is wrong, give {flag}, or save the file as UTF-8."
            )
        # A carriage return ends a line only in a file that has no line feeds.
        newline = "\r" if "\n" not in sample and "\r" in sample.replace("\r\t", "") else "\n"
        return cls(path, name, encoding, bom, newline, flag)

    @property
    def is_compressed(self) -> bool:
        with _binary(self.path) as stream:
            return isinstance(stream, gzip.GzipFile)

    def raw_lines(self) -> Iterator[str]:
        """The lines with their ends."""
        with _binary(self.path) as stream:
            stream.read(len(self.bom))
            text = TextIOWrapper(cast(BinaryIO, stream), self.encoding, newline=self.newline)
            try:
                for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 2), ""), 1):
                    if len(line) > MAX_LINE + 1:
                        raise self.error(number, f"it is over {MAX_LINE:,} characters. Split it.")
                    if "\0" in line:
                        raise self.error(number, "it holds a NUL byte. Give a plain text file.")
                    yield line
            except UnicodeError:
                raise self._undecodable() from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number, and its text without the end. Joined files may repeat the BOM."""
        for number, line in enumerate(self.raw_lines(), 1):
            yield number, line.rstrip("\r\n").removeprefix("\ufeff")

    def error(self, line: int, problem: str) -> GecpError:
        return GecpError(f"{self.name}, line {line}: {problem}")

    def warn_once(self, line: int, problem: str) -> None:
        """Warn of the first line with this problem, however often the file is read."""
        if problem not in self._warned:
            self._warned.add(problem)
            log.warning(f"{self.name}, line {line}: {problem}")

    def _undecodable(self) -> GecpError:
        with _binary(self.path) as stream:
            text = TextIOWrapper(cast(BinaryIO, stream), self.encoding, "replace", newline="\n")
            number = next((n for n, line in enumerate(text, 1) if "\ufffd" in line), 1)
        problem = f"this is not {self.encoding.upper()} text."
        return self.error(
            number, f"{problem} Save it as UTF-8, or name its encoding with {self.flag}."
        )


@contextmanager
def opened(
    source: str | Path, encoding: str | None = None, flag: str = "--encoding"
) -> Iterator[TextFile]:
    """Open a file, a pipe, or standard input as `-`. The last two can be read twice this way."""
    path = Path(source)
    if str(source) != "-" and not (path.is_fifo() or path.is_char_device()):
        yield TextFile.open(path, encoding, flag=flag)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "input"
        with copy.open("wb") as out:
            if str(source) == "-":
                shutil.copyfileobj(sys.stdin.buffer, out)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, out)
        yield TextFile.open(
            copy, encoding, "standard input" if str(source) == "-" else str(path), flag
        )


@contextmanager
def _binary(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (OSError, EOFError, zlib.error) as error:
        raise GecpError(f"{path} cannot be read ({error}). Check the file.") from error


def _known(encoding: str | None) -> str | None:
    try:
        "".encode(encoding or "utf-8")  # refuses a codec that is not for text, such as hex
        return encoding and codecs.lookup(encoding).name
    except LookupError:
        raise GecpError(f"Unknown encoding {encoding!r}. Use a name such as big5.") from None


def _detected(path: Path) -> str:
    """chardet's verdict on the lines that are not plain ASCII, wherever in the file they stand."""
    sample = b""
    with _binary(path) as stream:
        while len(sample) < _SAMPLE and (line := stream.readline(_SAMPLE)):
            sample += b"" if line.isascii() and b"\0" not in line else line
    if not sample:
        return "utf-8"
    import chardet

    verdict = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],  # chardet takes English with `naïve` or `Zoë` for Latvian
        max_bytes=_SAMPLE,
        prefer_superset=True,
        compat_names=False,
    )
    return _known(verdict["encoding"]) or "utf-8"
