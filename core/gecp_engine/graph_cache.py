"""Converts a network to graphs once, and caches the graphs of the latest few networks."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gecp.checkpoints.checkpoint import MANIFEST
from gecp.system.atomic import sync_tree
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp_engine.engines import EXPORTED, Engine, choose_engine
from gecp_engine.weight_files import WEIGHTS

FORMAT = 2  # Raise this when the graphs' inputs or outputs change. Older exports must still run.
_REVISION = 1  # Raise this when graphs change but keep their inputs and outputs.
MAX_CACHED = 6

Convert = Callable[[Path, bool], None]
"""A function that writes graphs into a folder. Its second argument says whether in int8."""


@contextmanager
def cached_graphs(folder: Path, engine: Engine, convert: Convert) -> Iterator[Path]:
    """Provide the graphs of a network, and convert it first if they are not cached.

    Args:
        folder: The folder of the network's files, or of an export.
        engine: `int8` or `float32`.
        convert: Writes the graphs into a folder. Its second argument says whether in int8.

    Yields:
        The folder of graphs. It may be temporary, so open the graphs inside the block.

    Example:
        ```python
        with cached_graphs(folder, "int8", convert) as graphs:
            session = Session(graphs / "detector.onnx")
        ```
    """
    if (folder / EXPORTED).is_dir():
        if int((folder / EXPORTED / "format").read_bytes()) > FORMAT:
            raise GecpError(f"{folder} was exported by a later gecp. Upgrade gecp.")
        yield folder / EXPORTED
        return
    root = home_folder() / "cache" / "graphs"
    entry = root / _key(folder, engine)
    try:
        if not entry.is_dir():
            _add(entry, engine, convert)
    except OSError as error:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            convert(Path(temporary), engine == "int8")  # A second failure is no fault of the cache.
            log.warning(
                f"{root} cannot be written ({error.strerror or error}), so the model is converted "
                "again each time. Set GECP_HOME to a folder with free space."
            )
            yield Path(temporary)
        return
    with suppress(OSError):  # The home folder may be read-only.
        os.utime(entry)
    yield entry


def export_graphs(folder: Path, out: Path, convert: Convert) -> None:
    """Copy a network's JSON files, with int8 graphs in place of its weights.

    Args:
        folder: The folder of the network's files.
        out: The folder of the export.
        convert: As for `cached_graphs`.

    Example:
        ```python
        def export(self, path: Path, toolkit: Toolkit, out: Path) -> None:
            export_graphs(path, out, partial(convert, path))
        ```
    """
    engine = choose_engine("int8", folder)
    out.mkdir(exist_ok=True)
    for file in folder.glob("*.json"):
        if file.name != MANIFEST:
            shutil.copyfile(file, out / file.name)
    with cached_graphs(folder, engine, convert) as graphs:
        (out / EXPORTED).mkdir()
        for file in graphs.iterdir():
            shutil.copyfile(file, out / EXPORTED / file.name)
    (out / EXPORTED / "format").write_text(f"{FORMAT}\n", "ascii")


def _key(folder: Path, engine: Engine) -> str:
    """Identify the weights by their file, since a stage is scored before it has a manifest."""
    file = (folder / WEIGHTS).stat()
    identity = (
        FORMAT,
        _REVISION,
        engine,
        file.st_ino,
        file.st_size,
        file.st_mtime_ns,
        file.st_ctime_ns,
    )
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:20]


def _add(entry: Path, engine: Engine, convert: Convert) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # Another process may be evicting too.
        entries = sorted(entry.parent.iterdir(), key=lambda path: -path.stat().st_mtime_ns)
        for old in entries[MAX_CACHED - 1 :]:
            hidden = old.rename(old.with_name(f".{old.name}"))  # No reader sees half an entry.
            shutil.rmtree(hidden, ignore_errors=True)
    draft = Path(tempfile.mkdtemp(prefix=".", dir=entry.parent))
    try:
        convert(draft, engine == "int8")
        sync_tree(draft)
        draft.chmod(entry.parent.stat().st_mode & 0o777)
        draft.rename(entry)
    except OSError:
        if not entry.is_dir():  # Otherwise another process has added it first.
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
