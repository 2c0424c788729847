"""Keeps the loaded models, and decides which model serves a request."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path

import regex

from gecp import Corrector, GecpError
from gecp.plugin import Checkpoint, Language, catalog, find_checkpoint, log
from gecp.plugin.runs import open_store
from gecp_server.queries import open_registry
from gecp_server.responses import RefusalError
from gecp_server.settings import ServerSettings

ALIAS = "production"
MAX_LOADED = 2
"""Besides the served models, the last N models that were loaded on request stay in memory."""
NOTHING_SERVED = (
    "No corrector is served yet. Train one with `gecp train --lang en`, or import one that "
    "`gecp models` lists and then run `gecp registry alias production ID`."
)
_SAMPLE = 2000  # A text's script is told from this many characters.
RETRY_SECONDS = 60
"""A checkpoint that failed to load is tried again after N seconds."""


@dataclass(frozen=True, eq=False)
class LoadedModel:
    id: str
    lang: str
    architecture: str
    corrector: Corrector

    @property
    def language(self) -> Language:
        return self.corrector.toolkit.language

    def can_read(self, text: str) -> bool:
        """Tell whether at least a fifth of the text's letters are in the language's script."""
        own = regex.findall(rf"\p{{{self.language.script or 'L'}}}", text[:_SAMPLE])
        return 5 * len(own) >= sum(map(str.isalpha, text[:_SAMPLE]))


@dataclass(frozen=True)
class Failure:
    """A reference that cannot be served. The cause holds paths, so it goes only to the log."""

    ref: str
    wanted: str | None
    """This is the id of the checkpoint that the reference names, if that could be found."""
    serving: str | None

    def describe(self) -> str:
        name = f"{Path(self.ref).name} ({self.wanted})" if self.wanted else Path(self.ref).name
        instead = f", so {self.serving} still answers" if self.serving else ""
        return f"{name} cannot be loaded{instead}. The server's log gives the cause."


class ModelPool:
    """A request keeps the model that it started with, so switching models drops no request."""

    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._by_ref: dict[str, LoadedModel] = {}
        self._on_request: list[LoadedModel] = []
        self._loading = threading.Lock()
        self._reported: set[str] = set()
        self.failures: list[Failure] = []
        self._next_try: dict[Path, float] = {}
        self.refresh(strict=True)
        if not self._by_ref:
            log.warning(NOTHING_SERVED)

    @property
    def served(self) -> list[LoadedModel]:
        return list(dict.fromkeys(self._by_ref.values()))

    @property
    def defaults(self) -> dict[str, LoadedModel]:
        """The first served model of each language."""
        defaults: dict[str, LoadedModel] = {}
        for model in self.served:
            defaults.setdefault(model.lang, model)
        return defaults

    def refresh(self, strict: bool = False) -> None:
        """Follow moved aliases. If a new checkpoint fails to load, the old model keeps serving."""
        failures = []
        for key, (ref, lang) in self._references().items():
            old, checkpoint = self._by_ref.get(key), None
            try:
                checkpoint = find_checkpoint(ref, lang)
                if (old and old.id == checkpoint.id) or self._switch(key, checkpoint):
                    continue
            except GecpError as error:
                if strict and self._settings.checkpoints:
                    raise
                if str(error) not in self._reported:
                    self._reported.add(str(error))
                    log.warning(f"Cannot serve {ref}: {error}")
            wanted = checkpoint.id if checkpoint else None
            failures.append(Failure(ref, wanted, old.id if old else None))
        self.failures = failures

    def _switch(self, key: str, checkpoint: Checkpoint) -> bool:
        """Serve the checkpoint, unless it has just failed to load."""
        if (now := time.monotonic()) < self._next_try.get(checkpoint.path, 0):
            return False
        self._next_try[checkpoint.path] = now + RETRY_SECONDS
        self._by_ref = self._by_ref | {key: self._load(checkpoint)}
        del self._next_try[checkpoint.path]
        log.info(f"{checkpoint.manifest.lang}: serving {checkpoint.id}.")
        return True

    def by_language(self, lang: str, text: str) -> tuple[LoadedModel, float]:
        """Return the model for a code such as en-US, and the confidence in that language.

        For `auto`, the text's script decides, and the confidence is the text's share in it.
        """
        if not (defaults := self.defaults):
            raise RefusalError(409, " ".join(f.describe() for f in self.failures) or NOTHING_SERVED)
        if lang == "auto":
            counts = {
                code: _count_script(m.language, text[:_SAMPLE]) for code, m in defaults.items()
            }
            code = max(counts, key=counts.__getitem__)
            return defaults[code], counts[code] / max(sum(counts.values()), 1)
        for code in (lang, lang.lower().replace("_", "-").partition("-")[0]):
            if code in defaults:
                return defaults[code], 1.0
        choices = ", ".join(defaults)
        raise RefusalError(400, f"That language is not served. Choose auto or {choices}.")

    def by_id(self, name: str) -> LoadedModel:
        """Return a registered checkpoint's model, loading it if needed. A folder is refused."""
        if model := self._find(name):
            return model
        if self._settings.checkpoints:
            raise RefusalError(404, "That checkpoint is not among those that /v1/models lists.")
        if not self._loading.acquire(timeout=30):
            raise RefusalError(503, "Another checkpoint is being loaded. Try again soon.")
        try:
            if (path := open_store().locate(name)) is None:
                raise RefusalError(404, "No checkpoint has that id. /v1/models lists them.")
            model = self._load(find_checkpoint(path))
            self._on_request = [*dict.fromkeys([*self._on_request, model])][-MAX_LOADED:]
            return model
        finally:
            self._loading.release()

    def _references(self) -> dict[str, tuple[str, str | None]]:
        """Return the reference and language of each checkpoint that should be served."""
        given, references = self._settings.checkpoints, dict[str, tuple[str, str | None]]()
        for ref in given:
            # An alias or `best` stands for one checkpoint in each language that has it.
            languages = [] if Path(ref).is_dir() else _languages(ref)
            references |= {f"{ref} {lang}": (ref, lang or None) for lang in languages or [""]}
        for ref in () if given else ("best", ALIAS):
            references |= {lang: (ref, lang) for lang in _languages(ref)}
        return references

    def _find(self, name: str) -> LoadedModel | None:
        return next((m for m in self.served + self._on_request if m.id == name), None)

    def _load(self, checkpoint: Checkpoint) -> LoadedModel:
        if model := self._find(checkpoint.id):
            return model
        corrector, manifest = Corrector.open(checkpoint, self._settings.engine), checkpoint.manifest
        corrector = corrector.limited(**self._settings.limits)
        corrector.correct(["It is ready."], typed=False)  # The first call is slow, and may fail.
        return LoadedModel(checkpoint.id, manifest.lang, manifest.model, corrector)


def _languages(ref: str) -> list[str]:
    if ref == "best":
        return [code for code in open_registry().languages() if code in catalog().specs("language")]
    return [row.lang for row in open_registry().aliases() if row.alias == ref]


def _count_script(language: Language, text: str) -> int:
    """Count the words in the language's script, or its characters if it has no spaces."""
    return len(regex.findall(rf"\p{{{language.script or 'L'}}}" + "+" * language.spaced, text))
