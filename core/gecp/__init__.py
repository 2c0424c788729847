"""Train, score and use grammatical error correctors. `__all__` is the public API."""

from gecp.api import align, best, evaluate, load, score
from gecp.corpus import Corpus, Example
from gecp.corrector import Corrector
from gecp.edits import Correction, Edit, apply
from gecp.errors import GecpError
from gecp.formats import read_corpus
from gecp.runs.training import Run, resume, train
from gecp.scores import Score

__all__ = [
    "Corpus",
    "Correction",
    "Corrector",
    "Edit",
    "Example",
    "GecpError",
    "Run",
    "Score",
    "align",
    "apply",
    "best",
    "evaluate",
    "load",
    "read_corpus",
    "resume",
    "score",
    "train",
]
