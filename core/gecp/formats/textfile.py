"""Reads the lines of a text file, in whatever encoding and line ends it was saved with."""

import codecs
import gzip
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

from gecp.console import log
from gecp.errors import GecpError

MAX_LINE = 1_000_000  # characters
_CHUNK = 1 << 20
_UTF16 = ("utf-16-le", "utf-16-be")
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
    _warned: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def open(cls, path: Path, encoding: str | None = None, name: str | None = None) -> "TextFile":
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
        encoding = _BOMS.get(bom) or _known(encoding) or _detect(path, name, head)
        sample = head.decode(encoding, "ignore")
        # A carriage return ends a line only in a file that has no line feeds.
        newline = "\r" if "\n" not in sample and "\r" in sample.replace("\r\t", "") else "\n"
        return cls(path, name, encoding, bom, newline)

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
                raise _undecodable(self.path, self.name, self.encoding) from None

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


@contextmanager
def opened(source: str | Path, encoding: str | None = None) -> Iterator[TextFile]:
    """Open a file, a pipe, or standard input as `-`. The last two can be read twice this way."""
    path = Path(source)
    if str(source) != "-" and not (path.is_fifo() or path.is_char_device()):
        yield TextFile.open(path, encoding)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "input"
        with copy.open("wb") as out:
            if str(source) == "-":
                shutil.copyfileobj(sys.stdin.buffer, out)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, out)
        yield TextFile.open(copy, encoding, "standard input" if str(source) == "-" else str(path))


@contextmanager
def _binary(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except (OSError, EOFError, zlib.error) as error:
        raise GecpError(f"{path} cannot be read ({error}). Check the file.") from error


def _known(encoding: str | None) -> str | None:
    try:
        return encoding and codecs.lookup(encoding).name
    except LookupError:
        raise GecpError(f"Unknown encoding {encoding!r}. Use a name such as big5.") from None


def _detect(path: Path, name: str, head: bytes) -> str:
    is_utf8 = _foreign_share(path, "utf-8") is not None
    # UTF-16 without a mark, unless the NULs are strays. Line ends and spaces show the byte order.
    if b"\0" in head and (not is_utf8 or 5 * head.count(b"\0") > len(head)):
        breaks = {e: sum(map(head.decode(e, "ignore").count, "\n\r\t ")) for e in _UTF16}
        return max(breaks, key=lambda encoding: breaks[encoding])
    if is_utf8:
        return "utf-8"
    damaged = head.decode("utf-8", "replace")
    mostly_utf8 = 4 * damaged.count("\ufffd") < sum(not char.isascii() for char in damaged)
    if not mostly_utf8:
        if _foreign_share(path, "gb18030") is not None and _reads_as_chinese(head):
            log.info(f"{name} is not UTF-8; reading it as GB18030.")
            return "gb18030"
        if (share := _foreign_share(path, "cp1252")) is not None and share < 0.15:
            log.info(f"{name} is not UTF-8; reading it as Windows-1252.")
            return "cp1252"
    raise _undecodable(path, name, "utf-8")


def _foreign_share(path: Path, encoding: str) -> float | None:
    """The share of the file's characters outside ASCII, or None if it does not decode."""
    decoder = codecs.getincrementaldecoder(encoding)()
    total = plain = 0
    with _binary(path) as stream:
        try:
            while chunk := stream.read(_CHUNK):
                text = decoder.decode(chunk)
                total += len(text)
                plain += len(text.encode("ascii", "ignore"))
            decoder.decode(b"", final=True)
        except UnicodeError:
            return None
    return 1 - plain / total if total else 0.0


def _reads_as_chinese(head: bytes) -> bool:
    """Other encodings often decode as GB18030 too, but then to rare characters."""
    foreign = [char for char in head[:65536].decode("gb18030", "ignore") if not char.isascii()]
    codes = [char.encode("gb2312", "ignore") for char in foreign]
    common = sum(code[:1] in b"\xa1\xa3" or b"\xb0" <= code < b"\xd8" for code in codes if code)
    return common >= 0.6 * len(foreign)


def _undecodable(path: Path, name: str, encoding: str) -> GecpError:
    with _binary(path) as stream:
        text = TextIOWrapper(cast(BinaryIO, stream), encoding, "replace", newline="\n")
        number = next((n for n, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return GecpError(
        f"{name}, line {number}: this is not {encoding.upper()} text. Save the file as UTF-8, "
        "or name its encoding with --encoding."
    )
