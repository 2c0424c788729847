"""A checkpoint is an immutable folder that describes itself in `gecp.json`."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from gecp.corpora.corpus import Corpus
from gecp.extensions.catalog import GECP_PACKAGE, catalog
from gecp.system.errors import GecpError
from gecp.system.locks import lock_shared

MANIFEST = "gecp.json"
"""The name of the file in which a checkpoint describes itself."""
FORMAT = 2
_COMPONENT_KINDS = "model", "language", "tokenizer", "aligner"
_BLOCK = 1 << 24  # bytes. Blocks are large, since hashing must retake the GIL after each.


class CorpusNote(BaseModel, frozen=True, defer_build=True):
    """A manifest's record of a corpus that the checkpoint was trained on."""

    name: str
    fingerprint: str
    sentences: int
    licence: str

    @classmethod
    def of(cls, corpus: Corpus) -> "CorpusNote":
        """Describe a corpus.

        Args:
            corpus: The corpus. It is read once for its statistics.

        Returns:
            The record of its name, fingerprint, size and licence.
        """
        digest, size = corpus.stats.fingerprint, corpus.stats.sentences
        return cls(name=corpus.name, fingerprint=digest, sentences=size, licence=corpus.licence)


class Manifest(BaseModel, frozen=True, extra="forbid", defer_build=True):
    format: int = FORMAT
    id: str
    model: str
    """The name of a model plugin, never an import path."""
    lang: str
    tokenizer: str
    aligner: str
    threshold: float = Field(ge=0, le=1)
    caution: float = Field(default=1, ge=1)
    run: str | None = None
    parent: str | None = None
    other_parents: tuple[str, ...] = ()
    """The further parents of a checkpoint that was made from several, such as an ensemble."""
    corpora: tuple[CorpusNote, ...] = ()
    reverse: bool = False
    """Whether the model generates errors instead of correcting them."""
    exported: bool = False
    """Whether the checkpoint is an export, which can correct but cannot be trained further."""
    packages: dict[str, str] = {}
    """The outside packages that provided the model, language, tokenizer or aligner, by kind."""
    files: dict[str, str]
    """The SHA-256 of each other file in the folder."""

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint's folder and its manifest.

    Example:
        ```python
        checkpoint = Checkpoint.open(run.path)
        print(checkpoint.id, checkpoint.manifest.model, checkpoint.manifest.threshold)
        ```
    """

    path: Path
    manifest: Manifest

    @property
    def id(self) -> str:
        """The id under which the registry knows the checkpoint."""
        return self.manifest.id

    @property
    def digest(self) -> str:
        """A hash that is equal for two checkpoints with the same model files."""
        return digest(self.manifest.files)

    @classmethod
    def open(cls, path: Path) -> "Checkpoint":
        """Read a checkpoint's manifest, and keep `gecp registry gc` from removing the folder.

        Args:
            path: The checkpoint's folder.

        Returns:
            The checkpoint. The folder is protected for as long as this object lives.

        Raises:
            GecpError: The manifest is missing or damaged, or its format is newer than this gecp.
        """
        file = path / MANIFEST
        if not file.is_file():
            raise GecpError(
                f"{path} is not a checkpoint: it has no {MANIFEST}. "
                "`gecp registry checkpoints` lists the known ones."
            )
        try:
            data = json.loads(file.read_bytes())
            if data["format"] > FORMAT:
                raise GecpError(
                    f"{path} has checkpoint format {data['format']}, and this gecp reads up to "
                    f"{FORMAT}. Upgrade gecp."
                )
            checkpoint = cls(path.resolve(), Manifest.model_validate(data))
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise GecpError(f"{file} is damaged. Restore it from a copy.") from error
        lock_shared(file, checkpoint)
        return checkpoint

    def require_plugins(self) -> None:
        """Check that the checkpoint's model, language, tokenizer and aligner are installed.

        Raises:
            GecpError: A component is missing. The message names the package to install.
        """
        manifest = self.manifest
        names = manifest.model, manifest.lang, manifest.tokenizer, manifest.aligner
        for kind, name in zip(_COMPONENT_KINDS, names, strict=True):
            if name in catalog().specs(kind):
                continue
            package = manifest.packages.get(kind)
            advice = "Install the plugin that has it, or upgrade gecp."
            if any(plugin.package == package and plugin.error for plugin in catalog().plugins):
                advice = f"{package} is installed but fails to load: see `gecp plugins`."
            elif package:
                advice = f"It came from the package {package}: gecp install {package}"
            raise GecpError(f"Checkpoint {self.id} needs the {kind} {name!r}. {advice}")

    def verify(self, names: Iterable[str] | None = None) -> None:
        """Check the files against the checksums in the manifest.

        Args:
            names: The files to check. The default is all files.

        Raises:
            GecpError: A file is missing or has changed.
        """
        for name in self.manifest.files if names is None else names:
            file = self.path / name
            if not file.is_file():
                problem = "is missing"
            elif sha256_of(file) != self.manifest.files[name]:
                problem = f"does not match its checksum in {MANIFEST}"
            else:
                continue
            raise GecpError(f"Checkpoint {self.path}: {name} {problem}. Restore it or train again.")

    @contextmanager
    def verifying(self) -> Iterator[None]:
        """Verify the small files now, and the large files in a thread while the block loads them.

        Raises:
            GecpError: A file is missing or has changed.
        """
        files = {name: self.path / name for name in self.manifest.files}
        large = [name for name, f in files.items() if f.is_file() and f.stat().st_size > _BLOCK]
        self.verify(name for name in files if name not in large)
        with ThreadPoolExecutor(1) as pool:
            checked = pool.submit(self.verify, large)
            try:
                yield
            finally:
                checked.result()  # A damaged file explains any error that the block raised.


def packages_for(model: str, lang: str, tokenizer: str, aligner: str) -> dict[str, str]:
    """Return the outside package that provides each of these components, by kind."""
    components = zip(_COMPONENT_KINDS, (model, lang, tokenizer, aligner), strict=True)
    plugins = {kind: catalog().provider(kind, name) for kind, name in components}
    return {kind: p.package for kind, p in plugins.items() if p and p.package != GECP_PACKAGE}


def digest(files: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): sha256_of(file) for file in files}


def sha256_of(file: Path) -> str:
    total = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK):
            total.update(block)
    return total.hexdigest()
