"""The model that the contracts of trainers and languages train."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gecp.plugin import FitJob, Fitted, Options, Sentence, TokenEdit, Toolkit

_FILE = "sentences.json"


class Memoriser:
    """Each stage learns one more sentence, so that there are failures for later ones."""

    options = Options

    def fit(self, job: FitJob) -> Fitted:
        known = self.load(job.start, job.toolkit, "auto").known if job.start else {}
        for example in job.train:
            source = " ".join(job.toolkit.words(example.source, example.tokenized))
            if example.erroneous and source not in known:
                known[source] = job.toolkit.words(example.references[0], example.tokenized)
                break
        (job.out / _FILE).write_text(json.dumps(known), "ascii")
        return Fitted(1, 1)

    def load(self, path: Path, toolkit: Toolkit, engine: str) -> "Recall":
        return Recall(json.loads((path / _FILE).read_bytes()), toolkit)


@dataclass(frozen=True)
class Recall:
    known: dict[str, list[str]]
    toolkit: Toolkit

    def predict(self, sentences: Sequence[Sentence], threshold: float) -> list[list[TokenEdit]]:
        align = self.toolkit.aligner.align
        return [align(s.words, self.known.get(" ".join(s.words), s.words)) for s in sentences]

    def probabilities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        return [[1 / len(word) for word in sentence.words] for sentence in sentences]
