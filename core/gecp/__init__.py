"""Train, score and use grammatical error correctors. `__all__` is the public API."""

from gecp.analysis import Analysis
from gecp.api import align, analyze, best, evaluate, load, score
from gecp.attacks.api import attack, robustness
from gecp.attacks.report import Robustness
from gecp.attacks.sets import AttackedSet
from gecp.corpus import Corpus, Example
from gecp.corrector import Corrector
from gecp.documents import correct_document
from gecp.edits import Alternative, Correction, Edit, ScoredWord, apply
from gecp.errors import GecpError
from gecp.exporting import export
from gecp.formats import read_corpus
from gecp.importing import import_checkpoint
from gecp.reports import report
from gecp.runs.executing import Run
from gecp.runs.training import resume, train
from gecp.scores import Score

__all__ = [
    "Alternative",
    "Analysis",
    "AttackedSet",
    "Corpus",
    "Correction",
    "Corrector",
    "Edit",
    "Example",
    "GecpError",
    "Robustness",
    "Run",
    "Score",
    "ScoredWord",
    "align",
    "analyze",
    "apply",
    "attack",
    "best",
    "correct_document",
    "evaluate",
    "export",
    "import_checkpoint",
    "load",
    "read_corpus",
    "report",
    "resume",
    "robustness",
    "score",
    "train",
]
