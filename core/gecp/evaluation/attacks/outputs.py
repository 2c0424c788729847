"""Gives a checkpoint's outputs on whole corpora, from its model or from a cache."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version

from gecp.checkpoints.checkpoint import Checkpoint
from gecp.checkpoints.store import Json
from gecp.corpora.corpus import Corpus
from gecp.correction.corrector import Corrector
from gecp.evaluation.benchmark import correct_examples
from gecp.system.home import home_folder
from gecp.system.jsonfiles import read_json, write_json


@dataclass
class OutputCache:
    checkpoint: Checkpoint
    engine: str
    decoding: Json
    critic: str | None
    reuse: bool
    settings: Json = field(default_factory=dict)
    """The threshold, engine and decoding settings of the latest outputs."""

    def on(self, corpus: Corpus, title: str) -> list[str]:
        model = self.checkpoint.digest, self.checkpoint.manifest.threshold, self.engine, self.critic
        identity = model, sorted(self.decoding.items()), corpus.stats.fingerprint, version("gecp")
        key = sha256(repr(identity).encode()).hexdigest()
        file = home_folder() / "cache" / "outputs" / f"{key[:20]}.json"
        if self.reuse and file.is_file():
            self.settings, outputs = read_json(file, tuple[Json, list[str]], "Delete it.")
            return outputs
        corrector = self._corrector
        outputs = correct_examples(corrector, list(corpus), title, None)
        corrector.warn_of_faults()
        self.settings = {"threshold": corrector.threshold, "engine": self.engine}
        self.settings |= corrector.decoding
        if self.reuse:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_json(file, [self.settings, outputs])
        return outputs

    @cached_property
    def _corrector(self) -> Corrector:
        return Corrector.open(
            self.checkpoint, self.engine, decoding=self.decoding, critic=self.critic
        )
