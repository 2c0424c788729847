"""Train, score and use grammatical error correctors. `__all__` is the public API."""

from gecp.checkpoints.exporting import export
from gecp.checkpoints.lookup import best
from gecp.corpora.cleaning import Cleaned, clean_corpus, split_corpus
from gecp.corpora.corpus import Corpus, Example
from gecp.corpora.reading import read_corpus
from gecp.corpora.scores import Score
from gecp.correction.api import load
from gecp.correction.corrector import Corrector
from gecp.correction.documents.api import correct_document
from gecp.evaluation.analysis import Analysis
from gecp.evaluation.api import analyze, evaluate, false_alarms, score
from gecp.evaluation.attacks.api import attack, robustness
from gecp.evaluation.attacks.report import Robustness
from gecp.evaluation.attacks.sets import AttackedSet
from gecp.evaluation.differences import differences
from gecp.evaluation.table import Table, table
from gecp.system.errors import GecpError
from gecp.text.edits import Alternative, Correction, Edit, ScoredWord, apply
from gecp.text.toolkit import align
from gecp.training.api import resume, train
from gecp.training.execution import Run
from gecp.training.importing import import_checkpoint
from gecp.training.reports.api import report

__all__ = [
    "Alternative",
    "Analysis",
    "AttackedSet",
    "Cleaned",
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
    "Table",
    "align",
    "analyze",
    "apply",
    "attack",
    "best",
    "clean_corpus",
    "correct_document",
    "differences",
    "evaluate",
    "export",
    "false_alarms",
    "import_checkpoint",
    "load",
    "read_corpus",
    "report",
    "resume",
    "robustness",
    "score",
    "split_corpus",
    "table",
    "train",
]
