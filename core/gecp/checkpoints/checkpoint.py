"""A checkpoint is an immutable folder that describes itself in `gecp.json`."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gecp.corpora.corpus import Corpus
from gecp.extensions.catalog import GECP_PACKAGE, catalog
from gecp.system.errors import GecpError
from gecp.system.locks import lock_shared

MANIFEST = "gecp.json"
FORMAT = 1
_BLOCK = 1 << 24  # bytes. Between blocks, a thread that hashes must wait for the others.


class CorpusNote(BaseModel):
    """A corpus that a checkpoint has learned from."""

    model_config = ConfigDict(frozen=True)

    name: str
    fingerprint: str
    sentences: int
    licence: str

    @classmethod
    def of(cls, corpus: Corpus) -> "CorpusNote":
        stats = corpus.stats
        return cls(
            name=corpus.name,
            fingerprint=stats.fingerprint,
            sentences=stats.sentences,
            licence=corpus.licence,
        )


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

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
    corpora: tuple[CorpusNote, ...] = ()
    reverse: bool = False
    """Whether it makes mistakes, and does not correct them."""
    exported: bool = False
    """Whether it can only correct, and not be trained on."""
    packages: dict[str, str] = {}
    """By kind, the outside package that had its model, language, tokenizer or aligner."""
    files: dict[str, str]
    """The SHA-256 of each other file in the folder."""

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    manifest: Manifest

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def digest(self) -> str:
        """Equal for two checkpoints with the same model files."""
        return digest(self.manifest.files)

    @classmethod
    def open(cls, path: Path) -> "Checkpoint":
        """While the result lives, `gecp registry gc` spares the folder."""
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
        except (ValidationError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise GecpError(f"{file} is damaged. Restore it from a copy.") from error
        lock_shared(file, checkpoint)
        return checkpoint

    def require_plugins(self) -> None:
        own = self.manifest
        for kind, name in _components(own.model, own.lang, own.tokenizer, own.aligner).items():
            if name in catalog().specs(kind):
                continue
            package, advice = (
                own.packages.get(kind),
                "Install the plugin that has it, or upgrade gecp.",
            )
            if any(plugin.package == package and plugin.error for plugin in catalog().plugins):
                advice = f"{package} is installed but fails to load: see `gecp plugins`."
            elif package:
                advice = f"It came from the package {package}: gecp install {package}"
            raise GecpError(f"Checkpoint {self.id} needs the {kind} {name!r}. {advice}")

    def verify(self, names: Iterable[str] | None = None) -> None:
        """Refuse a folder whose files are not the ones that were saved."""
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
        """Verify the small files now, and the large ones while the block loads them."""
        files = {name: self.path / name for name in self.manifest.files}
        large = [name for name, f in files.items() if f.is_file() and f.stat().st_size > _BLOCK]
        self.verify(name for name in files if name not in large)
        with ThreadPoolExecutor(1) as pool:
            checked = pool.submit(self.verify, large)
            try:
                yield
            finally:
                checked.result()  # Its error is the cause of any in the block.


def packages_for(model: str, lang: str, tokenizer: str, aligner: str) -> dict[str, str]:
    names = _components(model, lang, tokenizer, aligner)
    plugins = {kind: catalog().provider(kind, name) for kind, name in names.items()}
    return {
        kind: own.package for kind, own in plugins.items() if own and own.package != GECP_PACKAGE
    }


def _components(*names: str) -> dict[str, str]:
    return dict(zip(("model", "language", "tokenizer", "aligner"), names, strict=True))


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
