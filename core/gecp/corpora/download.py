"""Downloads that go on where they stopped."""

from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from gecp.system.console import log, progress
from gecp.system.errors import GecpError

MAX_BYTES = 2 << 30  # of an archive, and of a file in one
_TIMEOUT = 60  # seconds of silence


def download(url: str, target: Path) -> None:
    if urlsplit(url).scheme not in ("http", "https"):
        raise GecpError(f"{url} is no web address. Give a file that you have with --archive.")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.part")
    # The server's name for this version of the file. Without one, two halves may not match.
    version = target.with_name(f"{target.name}.version")
    try:
        try:
            _transfer(url, partial, version)
        except HTTPError as error:
            if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            version.unlink(missing_ok=True)
            _transfer(url, partial, version)
    except (OSError, HTTPException) as error:
        raise GecpError(
            f"Could not download {url}: {error}. Run the command again to go on, "
            "or download the archive yourself and give it with --archive."
        ) from error
    partial.replace(target)
    version.unlink(missing_ok=True)


def _transfer(url: str, partial: Path, version: Path) -> None:
    have = partial.stat().st_size if partial.exists() and version.exists() else 0
    headers = {"Range": f"bytes={have}-", "If-Range": version.read_text()} if have else {}
    with urlopen(
        Request(url, headers={"User-Agent": "gecp", **headers}), timeout=_TIMEOUT
    ) as reply:
        if reply.status == HTTPStatus.PARTIAL_CONTENT:
            log.info(f"Going on after {have:,} bytes.")
        else:
            have = 0
        length = reply.headers.get("Content-Length")
        total = have + int(length) if length else None
        with partial.open("ab" if have else "wb") as out, progress("download") as report:
            version.unlink(missing_ok=True)
            if tag := reply.headers.get("ETag") or reply.headers.get("Last-Modified"):
                version.write_text(tag)
            while max(have, total or 0) <= MAX_BYTES and (chunk := reply.read(1 << 16)):
                have += out.write(chunk)
                report(have / (total or MAX_BYTES), f"{have >> 20} MB")
    if max(have, total or 0) > MAX_BYTES:
        partial.unlink()
        raise GecpError(f"{url} is over the limit of {MAX_BYTES >> 30} GB. Check the address.")
    if total and have < total:
        raise OSError(f"the connection closed after {have:,} of {total:,} bytes")
