"""A checkpoint's outputs on whole corpora, from its model or from an earlier report."""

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


class OutputCache:
    def __init__(
        self, checkpoint: Checkpoint, engine: str, critic: str | None, reuse: bool
    ) -> None:
        self._checkpoint, self._engine, self._critic = checkpoint, engine, critic
        self._reuse = reuse
        self.contestant: Json = {}
        """What decoded the latest ones."""

    def on(self, corpus: Corpus, title: str) -> list[str]:
        own = (
            self._checkpoint.digest,
            self._checkpoint.manifest.threshold,
            self._engine,
            self._critic,
        )
        key = sha256(repr((own, corpus.stats.fingerprint, version("gecp"))).encode()).hexdigest()
        file = home_folder() / "cache" / "outputs" / f"{key[:20]}.json"
        if self._reuse and file.is_file():
            self.contestant, outputs = read_json(file, tuple[Json, list[str]], "Delete it.")
            return outputs
        corrector = self._corrector
        outputs = correct_examples(corrector, list(corpus), title, None)
        corrector.warn_of_faults()
        self.contestant = {"threshold": corrector.threshold, "engine": self._engine}
        self.contestant |= corrector.decoding
        if self._reuse:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_json(file, [self.contestant, outputs])
        return outputs

    @cached_property
    def _corrector(self) -> Corrector:
        return Corrector.open(self._checkpoint, self._engine, critic=self._critic)
