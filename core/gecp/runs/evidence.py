"""A run's dev set and each checkpoint's outputs on it, so that a report needs no model."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from urllib.parse import quote

from gecp.atomic import write_json
from gecp.corpus import Corpus, Example, GoldEdit
from gecp.home import home


class Evidence:
    def __init__(self, run: str) -> None:
        self._folder = home() / "runs" / run / "_dev"

    def keep(self, dev: Sequence[Example], checkpoint: str, outputs: Sequence[str]) -> None:
        self._folder.mkdir(exist_ok=True)
        if not (self._folder / "gold.json").is_file():
            write_json(self._folder / "gold.json", [*map(astuple, dev)])
        write_json(self._file(checkpoint), list(outputs))

    def dev(self) -> Corpus | None:
        if not (file := self._folder / "gold.json").is_file():
            return None
        examples = []
        for name, source, references, tokenized, gold in json.loads(file.read_bytes()):
            edits = gold and tuple(
                tuple(GoldEdit(start, end, tuple(texts), kind) for start, end, texts, kind in own)
                for own in gold
            )
            examples.append(Example(name, source, tuple(references), tokenized, edits))
        return Corpus.of("dev", examples)

    def outputs(self, checkpoint: str) -> list[str] | None:
        file = self._file(checkpoint)
        return list(json.loads(file.read_bytes())) if file.is_file() else None

    def _file(self, checkpoint: str) -> Path:
        return self._folder / f"{quote(checkpoint, safe='')}.outputs.json"
