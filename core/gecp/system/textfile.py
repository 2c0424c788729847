"""Reads the lines of a text file, in whatever encoding and line ends it was saved with."""

import codecs
import gzip
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import BinaryIO, cast

from gecp.system.console import log
from gecp.system.errors import GecpError

MAX_LINE = 1_000_000  # characters
_SAMPLE = 1 << 14  # bytes that chardet sees. An invalid byte after them is reported by line.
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
    """A user's text file, in any common encoding and with any line ends. It may be gzipped.

    Example:
        ```python
        file = TextFile.open(Path("table.tsv"))
        for number, line in file.lines():
            if line.isspace():
                raise file.error(number, "the line is blank. Remove it.")
        ```
    """

    path: Path
    name: str
    """The file's name in messages."""
    encoding: str
    bom: bytes
    newline: str
    flag: str
    """The command-line flag that sets this file's encoding."""
    _warned: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def open(
        cls,
        path: Path,
        encoding: str | None = None,
        name: str | None = None,
        flag: str = "--encoding",
    ) -> "TextFile":
        """Detect a file's encoding and line ends. The file is not kept open.

        Args:
            path: The file.
            encoding: The encoding, if the user named one. A byte order mark takes precedence.
            name: The name to use in messages. The default is the path.
            flag: The flag that messages suggest for naming the encoding.

        Returns:
            The file, which can be read any number of times.

        Raises:
            GecpError: The path is not a readable text file, or the encoding is unknown.
        """
        name = name or str(path)
        if path.is_dir():
            inside = ", ".join(sorted(file.name for file in path.iterdir())[:8])
            raise GecpError(f"{name} is a folder. Name a file in it: {inside}.")
        if not path.is_file():
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise GecpError(f"{name} {problem}. Check the path.")
        with _open_binary(path) as stream:
            head = stream.read(4 * MAX_LINE)
        if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF")):
            raise GecpError(f"{name} is a workbook, document or archive. Export it as text or CSV.")
        bom = next((mark for mark in _BOMS if head.startswith(mark)), b"")
        named = _codec_name(encoding)
        encoding = _BOMS.get(bom) or named or _detect_encoding(path)
        sample = head[len(bom) :].decode(encoding, "ignore")
        if encoding != "utf-8" and not named:
            excerpt = re.search(r".{0,20}[^\0-\x7f].{0,20}|$", sample)
            log.info(
                f"{name} is not UTF-8, so it is read as {encoding}"
                + (f": {excerpt[0].strip()!r}." if excerpt and excerpt[0] else ".")
                + f" If that is wrong, give {flag}, or save the file as UTF-8."
            )
        # A carriage return ends a line only in a file that has no line feeds.
        newline = "\r" if "\n" not in sample and "\r" in sample.replace("\r\t", "") else "\n"
        return cls(path, name, encoding, bom, newline, flag)

    @property
    def is_compressed(self) -> bool:
        """Whether the file is gzipped."""
        with _open_binary(self.path) as stream:
            return isinstance(stream, gzip.GzipFile)

    def raw_lines(self) -> Iterator[str]:
        """Read the file line by line.

        Yields:
            Each line with its line end.

        Raises:
            GecpError: A line is too long, contains a NUL byte or cannot be decoded.
        """
        with _open_binary(self.path) as stream:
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
        """Read the numbered lines. A BOM is dropped on any line, since files may be concatenated.

        Yields:
            Each line's number from 1, and its text without the line end.
        """
        for number, line in enumerate(self.raw_lines(), 1):
            yield number, line.rstrip("\r\n").removeprefix("\ufeff")

    def error(self, line: int, problem: str) -> GecpError:
        """Build an error that names this file and a line.

        Args:
            line: The line number.
            problem: What is wrong, and what to do about it.

        Returns:
            The error, for the caller to raise.
        """
        return GecpError(f"{self.name}, line {line}: {problem}")

    def warn_once(self, line: int, problem: str) -> None:
        """Warn about the first line with a problem, however often the file is read.

        Args:
            line: The line number.
            problem: The warning's text.
        """
        if problem not in self._warned:
            self._warned.add(problem)
            log.warning(f"{self.name}, line {line}: {problem}")

    def _undecodable(self) -> GecpError:
        with _open_binary(self.path) as stream:
            text = TextIOWrapper(cast(BinaryIO, stream), self.encoding, "replace", newline="\n")
            number = next((n for n, line in enumerate(text, 1) if "\ufffd" in line), 1)
        advice = f"Save it as UTF-8, or name its encoding with {self.flag}."
        return self.error(number, f"this is not {self.encoding.upper()} text. {advice}")


@contextmanager
def opened(
    source: str | Path, encoding: str | None = None, flag: str = "--encoding"
) -> Iterator[TextFile]:
    """Open a file, a pipe, or standard input as `-`. Streams are copied, to allow rereading."""
    path, is_stdin = Path(source), str(source) == "-"
    if not (is_stdin or path.is_fifo() or path.is_char_device()):
        yield TextFile.open(path, encoding, flag=flag)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "input"
        stream = nullcontext(sys.stdin.buffer) if is_stdin else path.open("rb")
        with stream as pipe, copy.open("wb") as out:
            shutil.copyfileobj(pipe, out)
        yield TextFile.open(copy, encoding, "standard input" if is_stdin else str(path), flag)


@contextmanager
def _open_binary(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (OSError, EOFError, zlib.error) as error:
        raise GecpError(f"{path} cannot be read ({error}). Check the file.") from error


def _codec_name(encoding: str | None) -> str | None:
    try:
        "".encode(encoding or "utf-8")  # refuses a codec that is not for text, such as hex
        return encoding and codecs.lookup(encoding).name
    except LookupError:
        raise GecpError(f"Unknown encoding {encoding!r}. Use a name such as big5.") from None


def _detect_encoding(path: Path) -> str:
    """Run chardet on the lines that are not plain ASCII, wherever they are in the file."""
    sample = b""
    with _open_binary(path) as stream:
        while len(sample) < _SAMPLE and (line := stream.readline(_SAMPLE)):
            sample += b"" if line.isascii() and b"\0" not in line else line
    if not sample:
        return "utf-8"
    import chardet

    detection = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],  # chardet takes English with `naïve` or `Zoë` for Latvian
        max_bytes=_SAMPLE,
        prefer_superset=True,
        compat_names=False,
    )
    return _codec_name(detection["encoding"]) or "utf-8"
