"""The correctors that are loaded, and which one serves each language."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import regex

from gecp import Corrector, GecpError
from gecp.plugin import Checkpoint, catalog, find_checkpoint, log
from gecp.plugin.runs import open_store
from gecp_server.settings import RefusalError, ServerSettings

ALIAS = "production"
MAX_LOADED = 2  # checkpoints that requests have named stay loaded, beside the served ones
RETRY_SECONDS = 60  # pass before a checkpoint that failed to load is tried again


@dataclass(frozen=True, eq=False)
class Served:
    id: str
    lang: str
    model: str
    corrector: Corrector


class ModelPool:
    """A request keeps the corrector that it began with, so a switch drops none."""

    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._guests: OrderedDict[str, Served] = OrderedDict()
        self._loading = threading.Lock()
        self._reported: set[str] = set()
        self._next_try: dict[Path, float] = {}
        self._by_ref: dict[str, Served] = {}
        self.refresh(strict=True)
        if not self._by_ref:
            raise GecpError(
                "There is nothing to serve. Train a corrector (gecp train --lang en --method csa), "
                "or give --checkpoint."
            )

    @property
    def served(self) -> list[Served]:
        return list(dict.fromkeys(self._by_ref.values()))

    @property
    def defaults(self) -> dict[str, Served]:
        """For each language, its first."""
        found: dict[str, Served] = {}
        for own in self.served:
            found.setdefault(own.lang, own)
        return found

    def refresh(self, strict: bool = False) -> None:
        """Follow moved aliases. After the start, what fails to load leaves the old one serving."""
        for key, (ref, lang) in self._wanted().items():
            try:
                checkpoint = find_checkpoint(ref, lang)
                old, now = self._by_ref.get(key), time.monotonic()
                if (old and old.id == checkpoint.id) or now < self._next_try.get(
                    checkpoint.path, 0
                ):
                    continue
                self._next_try[checkpoint.path] = now + RETRY_SECONDS
                self._by_ref = self._by_ref | {key: self._load(checkpoint)}
                del self._next_try[checkpoint.path]
                log.info(f"{checkpoint.manifest.lang}: serving {checkpoint.id}.")
            except GecpError as error:
                if strict and self._settings.checkpoints:
                    raise
                if str(error) not in self._reported:
                    self._reported.add(str(error))
                    log.warning(f"Cannot serve {ref}: {error}")

    def choose(self, lang: str, text: str) -> tuple[Served, float]:
        """By a code such as en-US, or for `auto` by script; and the text's share in that script."""
        defaults = self.defaults
        if lang == "auto":
            weights = {code: _weight(own, text[:2000]) for code, own in defaults.items()}
            code = max(weights, key=weights.__getitem__)
            return defaults[code], weights[code] / max(sum(weights.values()), 1)
        for code in (lang, lang.lower().replace("_", "-").partition("-")[0]):
            if code in defaults:
                return defaults[code], 1.0
        raise RefusalError(
            400, f"That language is not served. Choose auto or {', '.join(defaults)}."
        )

    def named(self, name: str) -> Served:
        """By its id. It may have to be loaded. A request never names a folder."""
        if known := next((own for own in self.served if own.id == name), None):
            return known
        if self._settings.checkpoints:
            raise RefusalError(
                404, "That checkpoint is not served. /v1/models lists those that are."
            )
        if known := self._guests.get(name):
            return known
        if not self._loading.acquire(timeout=30):
            raise RefusalError(503, "Another checkpoint is being loaded. Try again soon.")
        try:
            path = open_store().locate(name)
            if path is None:
                raise RefusalError(404, "No checkpoint has that id. /v1/models lists them.")
            guest = self._load(find_checkpoint(path))
            self._guests[guest.id] = guest
            while len(self._guests) > MAX_LOADED:
                self._guests.popitem(last=False)
            return guest
        finally:
            self._loading.release()

    def _wanted(self) -> dict[str, tuple[str, str | None]]:
        given, wanted = self._settings.checkpoints, dict[str, tuple[str, str | None]]()
        for ref in given:
            # An alias or `best` stands for one checkpoint in each language that has it.
            languages = [] if Path(ref).is_dir() else self._languages(ref)
            wanted |= {f"{ref} {lang}": (ref, lang or None) for lang in languages or [""]}
        for ref in () if given else ("best", ALIAS):
            wanted |= {lang: (ref, lang) for lang in self._languages(ref)}
        return wanted

    def _languages(self, ref: str) -> list[str]:
        registry = open_store().queries()
        if ref == "best":
            return [lang for lang in registry.languages() if lang in catalog().specs("language")]
        return [own.lang for own in registry.aliases() if own.alias == ref]

    def _load(self, checkpoint: Checkpoint) -> Served:
        loaded = (*self.served, *list(self._guests.values()))
        if known := next((own for own in loaded if own.id == checkpoint.id), None):
            return known
        corrector = Corrector.open(checkpoint, self._settings.engine)
        corrector.correct(["It is ready."], typed=False)  # The first call is slow, and may fail.
        return Served(checkpoint.id, checkpoint.manifest.lang, checkpoint.manifest.model, corrector)


def _weight(served: Served, text: str) -> int:
    """The words in its script or, where that has no spaces, the characters."""
    language = served.corrector.toolkit.language
    return len(_units(language.script or "L", language.spaced).findall(text))


@cache
def _units(script: str, spaced: bool) -> regex.Pattern[str]:
    return regex.compile(rf"\p{{{script}}}" + "+" * spaced)
