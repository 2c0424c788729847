"""Downloads a checkpoint from the Hugging Face Hub, once for each of its revisions."""

import glob
import re
from pathlib import Path

from gecp.checkpoints.checkpoint import MANIFEST, Checkpoint
from gecp.system.atomic import atomic_write
from gecp.system.console import log
from gecp.system.errors import GecpError
from gecp.system.home import home_folder

_NAME = re.compile(r"(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?")


def is_hub_name(ref: str | Path) -> bool:
    """A path into a folder that exists is taken for a mistyped path, and is never sent out."""
    name = _NAME.fullmatch(ref) if isinstance(ref, str) else None
    return bool(name and not Path(name["owner"]).exists())


def download_checkpoint(name: str) -> Path:
    """Return the folder of `OWNER/NAME[@REVISION]`. Offline, the last download is used."""
    import httpx
    from huggingface_hub import hf_hub_download, snapshot_download

    repository, _, revision = name.partition("@")
    try:
        # Only a repository with a manifest is downloaded, and only the files that it lists.
        cached = Path(hf_hub_download(repository, MANIFEST, revision=revision or None)).parent
        commit, files = cached.name, [MANIFEST, *Checkpoint.open(cached).manifest.files]
        if not (folder := _downloads() / repository / commit).is_dir():
            log.info(f"Downloading {repository} at {commit}.")
            folder.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(folder) as draft:
                wanted = [*map(glob.escape, files)]
                snapshot_download(
                    repository, revision=commit, local_dir=draft, allow_patterns=wanted
                )
                Checkpoint.open(draft).verify()
    except (OSError, ValueError, httpx.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0].partition(" (Request")[0].rstrip(".")
        raise GecpError(
            f"{name!r} is no folder, and the hub gives no gecp checkpoint of that name ({cause}). "
            "Check the name and the network. For another toolkit's model, see `gecp import`."
        ) from error
    return folder


def refuse_if_downloaded(checkpoint: Checkpoint) -> None:
    """A stranger's checkpoint must not choose where the user's text and key are sent."""
    if checkpoint.path.is_relative_to(_downloads().resolve()):
        raise GecpError(
            f"Checkpoint {checkpoint.id} comes from the hub, and would send your text to another "
            f"machine. If you trust the address in {checkpoint.path}, use a copy of that folder."
        )


def _downloads() -> Path:
    return home_folder() / "hub"
