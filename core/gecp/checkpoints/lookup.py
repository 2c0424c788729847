"""Finds a checkpoint by its id, alias or folder, or as `best`."""

from pathlib import Path

from gecp.checkpoints.checkpoint import MANIFEST, Checkpoint
from gecp.checkpoints.hub import download_checkpoint, is_hub_name
from gecp.checkpoints.store import Best, open_store
from gecp.corpora.corpus import Corpus
from gecp.system.errors import GecpError


def locate_checkpoint(ref: str | Path, lang: str | None = None) -> Checkpoint:
    """Open a checkpoint without checking that its plugins are installed.

    Args:
        ref: `best`, a checkpoint's id, alias, folder or hub name. A folder needs no registry.
        lang: The language that the checkpoint must have.

    Returns:
        The checkpoint.

    Raises:
        GecpError: No checkpoint matches, or it has another language.

    Example:
        ```python
        print(locate_checkpoint("best", "en").path)
        ```
    """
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
    if path is None and is_hub_name(ref):
        path = download_checkpoint(str(ref))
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
    """Open a checkpoint in order to load its model.

    Args:
        ref: `best`, a checkpoint's id, alias, folder or hub name. A folder needs no registry.
        lang: The language that the checkpoint must have.

    Returns:
        The checkpoint.

    Raises:
        GecpError: No checkpoint matches, it has another language, or it needs a missing plugin.

    Example:
        ```python
        checkpoint = find_checkpoint("best", "en")
        ```
    """
    checkpoint = locate_checkpoint(ref, lang)
    checkpoint.require_plugins()
    return checkpoint


def best(
    lang: str | None = None,
    *,
    model: str | None = None,
    data: str | Path | Corpus | None = None,
    metric: str | None = None,
) -> Best:
    """Find the checkpoint with the highest score on one benchmark.

    By default, the benchmark is the one that decides what the name `best` means.

    Args:
        lang: The language. It may be omitted if the registry has only one.
        model: Consider only checkpoints of this model.
        data: Rank by the scores on this corpus.
        metric: Rank by this metric.

    Returns:
        The checkpoint's id and folder, with its score and the benchmark.

    Raises:
        GecpError: No checkpoint matches.

    Example:
        ```python
        leader = gecp.best("en", data="conll14")
        print(leader.checkpoint, leader.value)
        ```
    """
    return open_store().best(lang, model=model, data=data, metric=metric)
