"""Stores a run's dev set and each checkpoint's outputs on it, so that a report needs no model."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from urllib.parse import quote

from gecp.corpora.corpus import Corpus, Example, GoldEdit
from gecp.system.errors import GecpError
from gecp.system.home import home_folder
from gecp.system.jsonfiles import read_json, write_json

_Row = tuple[str, str, tuple[str, ...], bool, tuple[tuple[GoldEdit, ...], ...] | None]
"""The fields of an `Example`."""
_ADVICE = "Restore it, or delete it for a report without the errors on dev."


class DevPredictions:
    def __init__(self, run: str) -> None:
        self._folder = home_folder() / "runs" / run / "_dev"

    def keep(self, dev: Sequence[Example], checkpoint: str, outputs: Sequence[str]) -> None:
        self._folder.mkdir(exist_ok=True)
        if not (self._folder / "gold.json").is_file():
            write_json(self._folder / "gold.json", [*map(astuple, dev)])
        write_json(self._file(checkpoint), list(outputs))

    def dev(self) -> Corpus | None:
        if not (file := self._folder / "gold.json").is_file():
            return None
        return Corpus.of("dev", (Example(*row) for row in read_json(file, list[_Row], _ADVICE)))

    def outputs(self, checkpoint: str, sentences: int) -> list[str] | None:
        if not (file := self._file(checkpoint)).is_file():
            return None
        if len(outputs := read_json(file, list[str], _ADVICE)) != sentences:
            raise GecpError(f"{file} does not fit gold.json beside it. {_ADVICE}")
        return outputs

    def _file(self, checkpoint: str) -> Path:
        return self._folder / f"{quote(checkpoint, safe='')}.outputs.json"
