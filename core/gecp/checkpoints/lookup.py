"""Finds a checkpoint by its id, alias or folder, or as `best`."""

from pathlib import Path

from gecp.checkpoints.checkpoint import MANIFEST, Checkpoint
from gecp.checkpoints.store import Best, open_store
from gecp.corpora.reading import Data
from gecp.system.errors import GecpError


def locate_checkpoint(ref: str | Path, lang: str | None = None) -> Checkpoint:
    """Resolve `best`, a folder, an id or an alias. A folder needs no registry."""
    given = Path(ref).expanduser()
    path: Path | None = given
    if ref == "best":
        path = open_store().best(lang, usable=True).path
    elif not (given / MANIFEST).is_file():
        path = open_store().locate(str(ref), lang)
        if path and not path.is_dir():
            raise GecpError(
                f"The registry has {ref} at {path}, which is not there. Set GECP_HOME to the "
                "folder that it was trained in, or give the checkpoint's new folder."
            )
    if path is None and not given.exists():
        raise GecpError(
            f"No checkpoint, alias or folder is called {str(ref)!r}. "
            "`gecp registry checkpoints` lists the known ones."
        )
    checkpoint = Checkpoint.open(path or given)
    if lang and checkpoint.manifest.lang != lang:
        raise GecpError(
            f"Checkpoint {checkpoint.id} corrects {checkpoint.manifest.lang!r}, not {lang!r}. "
            "Change --lang or choose another checkpoint."
        )
    return checkpoint


def find_checkpoint(ref: str | Path, lang: str | None = None) -> Checkpoint:
    """The same, for one that is to be loaded."""
    checkpoint = locate_checkpoint(ref, lang)
    checkpoint.require_plugins()
    return checkpoint


def best(
    lang: str | None = None,
    *,
    model: str | None = None,
    data: Data | None = None,
    metric: str | None = None,
) -> Best:
    """The leading checkpoint on one benchmark: by default, the one that decides `best`."""
    return open_store().best(lang, model=model, data=data, metric=metric)
