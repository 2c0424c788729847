"""Resumable downloads. httpx follows redirects and detects a truncated body."""

import ssl
from pathlib import Path

import httpx

from gecp.system.console import log, progress
from gecp.system.errors import GecpError

MAX_BYTES = 2 << 30  # the limit for an archive, and for each file in it
_TIMEOUT = 60  # seconds without data
_HEADERS = {"User-Agent": "gecp", "Accept-Encoding": "identity"}


def download(url: str, target: Path) -> None:
    """Download `url` to `target`, resuming an earlier attempt if the file has not changed."""
    if not url.lower().startswith(("http:", "https:")):
        raise GecpError(f"{url} is no web address. Give a file that you have with --archive.")
    target.parent.mkdir(parents=True, exist_ok=True)
    # The version file holds the ETag. Without it, two halves could be from different files.
    partial, version = target.with_suffix(".part"), target.with_suffix(".version")
    trust = ssl.create_default_context()  # the system's certificates, which httpx would ignore
    try:
        with httpx.Client(headers=_HEADERS, verify=trust, timeout=_TIMEOUT) as client:
            _transfer(client, url, partial, version)
    except (OSError, ImportError, httpx.HTTPError, httpx.InvalidURL) as error:
        raise GecpError(
            f"Could not download {url}: {error}. Run the command again to resume, "
            "or download the archive yourself and give it with --archive."
        ) from error
    partial.replace(target)
    version.unlink(missing_ok=True)


def _transfer(client: httpx.Client, url: str, partial: Path, version: Path) -> None:
    size = partial.stat().st_size if partial.exists() and version.exists() else 0
    headers = {"Range": f"bytes={size}-", "If-Range": version.read_text()} if size else {}
    with client.stream("GET", url, headers=headers, follow_redirects=True) as reply:
        if size and reply.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            version.unlink()
            return _transfer(client, url, partial, version)
        if not reply.is_success:
            raise httpx.HTTPError(f"HTTP Error {reply.status_code}: {reply.reason_phrase}")
        if size := size if reply.status_code == httpx.codes.PARTIAL_CONTENT else 0:
            log.info(f"Resuming after {size:,} bytes.")
        length = int(reply.headers.get("Content-Length", 0))
        total = length and size + length
        with partial.open("ab" if size else "wb") as out, progress("download") as report:
            version.unlink(missing_ok=True)
            if tag := reply.headers.get("ETag") or reply.headers.get("Last-Modified"):
                version.write_text(tag)
            for chunk in reply.iter_raw():
                if max(size := size + out.write(chunk), total) > MAX_BYTES:
                    break
                report(size / (total or MAX_BYTES), f"{size >> 20} MB")
    if max(size, total) > MAX_BYTES:
        partial.unlink()
        raise GecpError(f"{url} is over the limit of {MAX_BYTES >> 30} GB. Check the address.")
    return None
