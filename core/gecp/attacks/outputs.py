"""A checkpoint's outputs on whole corpora, from its model or from an earlier report."""

from functools import cached_property
from hashlib import sha256
from importlib.metadata import version

from gecp.checkpoint import Checkpoint
from gecp.corpus import Corpus
from gecp.corrector import Corrector
from gecp.home import home
from gecp.jsonfiles import read_json, write_json
from gecp.scoring import correct_until
from gecp.store import Json


class Outputs:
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
        file = home() / "cache" / "outputs" / f"{key[:20]}.json"
        if self._reuse and file.is_file():
            self.contestant, outputs = read_json(file, tuple[Json, list[str]], "Delete it.")
            return outputs
        corrector = self._corrector
        outputs = correct_until(corrector, list(corpus), title, None)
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
