"""Extracts a data set's files from an archive.

Only the wanted members are read, and they are written under names that gecp chooses, so no path or
link in an archive can reach another folder.
"""

import hashlib
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO

from gecp.corpora.datasets import Dataset
from gecp.corpora.download import MAX_BYTES, download
from gecp.system.atomic import atomic_write
from gecp.system.errors import GecpError
from gecp.system.home import home_folder

_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")

Member = tuple[str, Callable[[], IO[bytes] | None]]


def fetch(name: str, dataset: Dataset, archive: Path | None = None, url: str | None = None) -> None:
    """Unpack the user's archive or folder, or else a download, which related data sets share."""
    if archive:
        _unpack(name, dataset, archive)
        return
    url = url or dataset.url
    archive = home_folder() / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:16]
    if not archive.exists():
        download(url, archive)
    try:
        _unpack(name, dataset, archive, url)
    except GecpError:
        archive.unlink()  # so that the next try downloads afresh
        raise


def _unpack(name: str, dataset: Dataset, archive: Path, origin: str | None = None) -> None:
    origin = origin or str(archive)
    if not archive.exists():
        raise GecpError(f"{origin} does not exist. Check the path.")
    paths = dict(zip(dataset.files, dataset.paths(name), strict=True))
    folder = dataset.paths(name)[0].parent
    folder.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder) as draft:
        draft.mkdir()
        try:
            for path, open_member in _members(archive, nested=True):
                member = next((m for m in paths if f"/{path}".endswith(f"/{m}")), None)
                if member is None:
                    continue
                digest = _copy(open_member, draft / paths.pop(member).name)
                if dataset.files[member] not in (None, digest):
                    raise GecpError(
                        f"{member} in {origin} does not match its checksum. If you want this "
                        "version, unpack it and give the file in place of the name."
                    )
                if not paths:
                    return
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise GecpError(f"{origin} is no whole tar or zip archive. Get it again.") from error
        raise GecpError(f"{origin} does not hold {', '.join(paths)}. Give the archive of {name}.")


def _members(archive: Path, nested: bool) -> Iterator[Member]:
    for path, open_member in _regular_files(archive):
        yield path, open_member
        if nested and path.endswith(_ARCHIVES) and not PurePosixPath(path).name.startswith("._"):
            with tempfile.TemporaryDirectory() as folder:
                _copy(open_member, inner := Path(folder) / "inner")
                if zipfile.is_zipfile(inner) or tarfile.is_tarfile(inner):
                    yield from _members(inner, nested=False)


def _regular_files(archive: Path) -> Iterator[Member]:
    """Yield the files of a folder, a tar or a zip archive, without a tar's links and devices."""
    if archive.is_dir():
        for file in sorted(filter(Path.is_file, archive.resolve().rglob("*"))):
            yield file.as_posix(), partial(FileIO, file)
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for info in filter(tarfile.TarInfo.isfile, tar):
                yield info.name, partial(tar.extractfile, info)
    else:
        with zipfile.ZipFile(archive) as zipped:
            yield from ((info.filename, partial(zipped.open, info)) for info in zipped.infolist())


def _copy(open_member: Callable[[], IO[bytes] | None], target: Path) -> str:
    """Write a member, and return its SHA-256."""
    digest, stream = hashlib.sha256(), open_member()
    assert stream
    with stream, target.open("wb") as out:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
            out.write(chunk)
            if out.tell() > MAX_BYTES:
                raise GecpError(f"An archived file is over {MAX_BYTES >> 30} GB. Check its source.")
    return digest.hexdigest()
