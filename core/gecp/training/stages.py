"""Runs each stage once: its files are published whole, it is recorded, and then it replays."""

import shutil
from collections.abc import Callable
from pathlib import Path

from gecp.checkpoints.store import Json, RunStore
from gecp.system.atomic import atomic_write, remove_partial_files
from gecp.system.ranks import Ranks


class Stages:
    def __init__(self, store: RunStore, run: str, folder: Path, ranks: Ranks) -> None:
        self._store = store
        self._run = run
        self._folder = folder
        self._ranks = ranks
        self.results = ranks.lead(lambda: store.stages(run))

    def path(self, name: str) -> Path:
        return self._folder / name

    def scratch(self, name: str) -> Path:
        """Return a folder that lasts from the stage's first attempt until the stage is recorded."""
        return self._folder / "scratch" / name.replace("/", "-")

    def value(self, name: str, compute: Callable[[], Json]) -> Json:
        """Run or replay a stage that writes no files. Only the leader computes it."""

        def record() -> Json:
            result = compute()
            self._store.add_stage(self._run, name, result)
            return result

        if name not in self.results:
            self.results[name] = self._ranks.lead(record)
        return self.results[name]

    def folder(self, name: str, fill: Callable[[Path], Json]) -> Json:
        """Run or replay a stage that fills the folder `path(name)`.

        Every rank calls `fill`, but only the leader may write.
        """

        def compute() -> Json:
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.scratch(name).mkdir(parents=True, exist_ok=True)
            remove_partial_files(self.path(name))
            with atomic_write(self.path(name)) as draft:
                draft.mkdir()
                return fill(draft)

        if name not in self.results:
            filled = compute() if self._ranks.leads else fill(self.path(name))
            self.value(name, lambda: filled)
            self._ranks.await_folder(self.path(name))
        if self._ranks.leads:
            shutil.rmtree(self.scratch(name), ignore_errors=True)
        return self.results[name]

    def temporary(self) -> list[str]:
        """List the stages whose files only later stages need."""
        return [name for name, result in self.results.items() if result.get("temporary")]

    def tidy(self) -> None:
        """Free the disk that a finished run no longer needs."""
        for path in [self._folder / "scratch", *map(self.path, self.temporary())]:
            shutil.rmtree(path, ignore_errors=True)
