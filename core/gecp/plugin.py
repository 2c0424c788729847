"""The public API for writing a plugin."""

from gecp.alignment import LevenshteinAligner
from gecp.checkpoint import Checkpoint
from gecp.conventions import Convention, QuotationMarks
from gecp.datasets import Dataset
from gecp.edits import Sentence, Token, TokenEdit
from gecp.hooks import Spec, hookimpl
from gecp.language import Language, NoiseRule
from gecp.protocols import (
    Aligner,
    Attacker,
    Critic,
    FitJob,
    Fitted,
    Imported,
    Importer,
    ImportJob,
    Metric,
    Model,
    Predictor,
    Target,
    Tokenizer,
    Trainer,
)
from gecp.ranks import Ranks
from gecp.runs.context import Context, Outcome, Scored
from gecp.runs.supervised import train_supervised
from gecp.scores import Counts, Verdict
from gecp.settings import Options
from gecp.store import Cycle
from gecp.tokenizers import PatternTokenizer
from gecp.toolkit import Toolkit

__all__ = [
    "Aligner",
    "Attacker",
    "Checkpoint",
    "Context",
    "Convention",
    "Counts",
    "Critic",
    "Cycle",
    "Dataset",
    "FitJob",
    "Fitted",
    "ImportJob",
    "Imported",
    "Importer",
    "Language",
    "LevenshteinAligner",
    "Metric",
    "Model",
    "NoiseRule",
    "Options",
    "Outcome",
    "PatternTokenizer",
    "Predictor",
    "QuotationMarks",
    "Ranks",
    "Scored",
    "Sentence",
    "Spec",
    "Target",
    "Token",
    "TokenEdit",
    "Tokenizer",
    "Toolkit",
    "Trainer",
    "Verdict",
    "hookimpl",
    "train_supervised",
]
