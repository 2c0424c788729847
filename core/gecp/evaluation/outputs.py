"""Gives a checkpoint's outputs on whole corpora. Each is decoded once, and then reused."""

import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.store import Json
from gecp.corpora.corpus import Example
from gecp.correction.api import load
from gecp.correction.corrector import Corrector, warn_of_faults
from gecp.evaluation.benchmark import correct_examples
from gecp.extensions.revision import code_revision
from gecp.system.console import log
from gecp.system.home import home_folder
from gecp.system.jsonfiles import read_json, write_json


@dataclass(frozen=True)
class Decoded:
    outputs: list[str]
    settings: Json
    """The threshold, engine and decoding settings, which are recorded with a score."""
    faults: dict[str, int]


class OutputCache:
    """`loading` holds keywords of `gecp.load`. The model is loaded only if it has to decode."""

    def __init__(self, checkpoint: Checkpoint, reuse: bool = True, **loading: Any) -> None:
        self.checkpoint, self._reuse = checkpoint, reuse
        types = loading.get("ignore_types", ())
        loading["ignore_types"] = types if isinstance(types, str) else sorted(types)
        given = {key: value for key, value in loading.items() if value not in (None, [], {})}
        self._loading: Json = {"engine": "auto"} | given

    def on(
        self, examples: Sequence[Example], title: str, threshold: float | None = None
    ) -> Decoded:
        threshold = self.checkpoint.manifest.threshold if threshold is None else threshold
        file = home_folder() / "cache" / "outputs" / f"{self._key(examples, threshold)}.json"
        if self._reuse and file.is_file():
            decoded = read_json(file, Decoded, "Delete it.")
            log.info(f"{title}: reusing the output of {self.checkpoint.id}.")
        else:
            decoded = self._decode(examples, title, threshold)
            if not self._corrector.offers("remote"):  # The model at an endpoint may change.
                file.parent.mkdir(parents=True, exist_ok=True)
                write_json(file, vars(decoded))
        warn_of_faults(Counter(decoded.faults))
        return decoded

    def _decode(self, examples: Sequence[Example], title: str, threshold: float) -> Decoded:
        corrector, before = self._corrector, self._corrector.faults
        outputs = correct_examples(corrector, examples, title, None, threshold)
        settings = {"threshold": threshold, "engine": self._loading["engine"]} | corrector.decoding
        return Decoded(outputs, settings, dict(corrector.faults - before))

    def _key(self, examples: Sequence[Example], threshold: float) -> str:
        """Hash all that decides the output. Another machine has other kernels and engines."""
        model = self.checkpoint.manifest.model_dump_json(), _sorted(self._loading), float(threshold)
        sources = [(example.source, example.tokenized) for example in examples]
        identity = model, sources, code_revision(), platform.node()
        return sha256(ascii(identity).encode()).hexdigest()[:20]

    @cached_property
    def _corrector(self) -> Corrector:
        return load(self.checkpoint.path, **self._loading)


def _sorted(value: object) -> object:
    if isinstance(value, Mapping):
        return sorted((key, _sorted(item)) for key, item in value.items())
    return value
